#pragma once

#include "present/ks-table.h"

#include <gtk/gtk.h>

/* Replaces what the grid holds with a label for each cell. */
void ks_table_fill_grid(const KsTable *table, GtkGrid *grid);

/* Shows the table in a window of its own, above that of `parent`. */
void ks_table_present(const KsTable *table, const char *title, GtkWidget *parent);
