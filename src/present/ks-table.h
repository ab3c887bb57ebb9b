/* Rows of text, for the window and the reports to lay out in their own ways. */
#pragma once

#include "base/ks-base.h"

typedef struct {
  char *title;
  gboolean is_part; /* of the row above */
  GStrv cells;      /* one for each column; may be "" */
} KsTableRow;

typedef struct {
  const char *corner; /* what the rows' titles are; may be NULL */
  GPtrArray *columns; /* their titles */
  GPtrArray *rows;    /* KsTableRow */
} KsTable;

KsTable *ks_table_new(void);
void ks_table_free(KsTable *table);

/* `cells` has one text, or NULL, for each column. A row with none is left out. */
void ks_table_add(KsTable *table, const char *title, gboolean is_part, const char *const *cells);

/* Copies the titles, which end with NULL. */
void ks_table_add_columns(KsTable *table, const char *const *titles);

/* The table as a plain grid, with the titles as its row 0 and its column 0. */
#define ks_table_count_rows(table) ((table)->rows->len + 1)
#define ks_table_count_columns(table) ((table)->columns->len + 1)
const char *ks_table_get_cell(const KsTable *table, guint row, guint column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsTable, ks_table_free)
