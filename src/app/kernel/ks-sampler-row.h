/* The row for a sampler_t argument. */
#pragma once

#include "app/kernel/ks-arg-row.h"

#define KS_TYPE_SAMPLER_ROW (ks_sampler_row_get_type())
G_DECLARE_FINAL_TYPE(KsSamplerRow, ks_sampler_row, KS, SAMPLER_ROW, KsArgRow)
