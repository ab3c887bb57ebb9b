/* The cohorts that were submitted to clusters, and their tables. */
#pragma once

#include <gtk/gtk.h>

/* `parent` is the main window. It connects nowhere until a table is asked for. */
void ks_jobs_window_open(GtkWindow *parent);
