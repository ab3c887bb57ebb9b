/* The file chooser, for data. */
#pragma once

#include "app/ks-compat.h"

/* Adds a filter for every file, then one for each kind of data. */
void ks_filters_add_data(GListStore *filters);

/* ks_choose_file() for a data file (KS_FILE_OPEN) or a folder of slices (KS_FILE_FOLDER). */
void ks_choose_data(GtkWidget *parent, KsFileAction action, const char *title, const char *initial,
                    GAsyncReadyCallback callback, gpointer data);
