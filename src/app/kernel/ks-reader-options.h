/* How to read a table, where the file itself doesn't say. Emits "edited". */
#pragma once

#include "formats/ks-data.h"
#include "model/experiment/ks-experiment.h"

#include <gtk/gtk.h>

#define KS_TYPE_READER_OPTIONS (ks_reader_options_get_type())
G_DECLARE_FINAL_TYPE(KsReaderOptions, ks_reader_options, KS, READER_OPTIONS, GtkBox)

/* Shows the options that suit the buffer's file. `data` is that file; NULL while it is being read,
 * or if it could not be. */
void ks_reader_options_refresh(KsReaderOptions *self, const KsBuffer *buffer, const KsData *data);
void ks_reader_options_store(KsReaderOptions *self, KsBuffer *buffer);
