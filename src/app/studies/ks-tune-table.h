/* One device's candidates as a table, the fastest first, with a bar for each one's speed. */
#pragma once

#include "studies/tune/ks-tuning.h"

#include <gtk/gtk.h>

GtkWidget *ks_tune_table_new(const KsSearch *search);
