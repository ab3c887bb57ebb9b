#pragma once

#include "present/ks-table.h"

#include <gtk/gtk.h>

/* Replaces what the grid holds with a label for each cell. */
void ks_text_table_fill_grid(const KsTextTable *table, GtkGrid *grid);

/* Shows the table in a window of its own, above that of `parent`. */
void ks_text_table_present(const KsTextTable *table, const char *title, GtkWidget *parent);
