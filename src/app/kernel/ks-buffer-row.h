/* A buffer or an image: a file button and a summary, with the rest of its settings folded away. */
#pragma once

#include "app/kernel/ks-arg-row.h"

#define KS_TYPE_BUFFER_ROW (ks_buffer_row_get_type())
G_DECLARE_FINAL_TYPE(KsBufferRow, ks_buffer_row, KS, BUFFER_ROW, KsArgRow)
