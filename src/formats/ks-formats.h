/* The worker's operations on data files. ks-data.h is the parent's side. */
#pragma once

#include "base/ks-json.h"

/* {"path", "options"} -> {"array", "format", "notes", "may_show_text"} */
json_t *ks_op_load(const json_t *args, GError **error);

/* {"path", "array", "format", "options"} -> {}. The parent makes the write atomic. */
json_t *ks_op_save(const json_t *args, GError **error);
