/* An argument that takes one line: a value, a __local pointer's size, or a buffer whose controls
 * are at an earlier argument. */
#pragma once

#include "app/kernel/ks-arg-row.h"

#define KS_TYPE_VALUE_ROW (ks_value_row_get_type())
G_DECLARE_FINAL_TYPE(KsValueRow, ks_value_row, KS, VALUE_ROW, KsArgRow)
