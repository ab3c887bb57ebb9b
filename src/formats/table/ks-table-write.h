/* Writes a row for each run of the last axis, with the "separator" option between the values. */
#pragma once

#include "formats/ks-format.h"

gboolean ks_table_write(KsArray *array, KsSink *sink, GError **error);
