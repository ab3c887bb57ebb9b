/* The row for the format of an image's pixels. */
#pragma once

#include "app/kernel/ks-arg-row.h"

#define KS_TYPE_FORMAT_ROW (ks_format_row_get_type())
G_DECLARE_FINAL_TYPE(KsFormatRow, ks_format_row, KS, FORMAT_ROW, KsArgRow)
