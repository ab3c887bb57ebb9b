/* Rows of text, for the window and the reports to lay out in their own ways. */
#pragma once

#include "base/ks-base.h"

typedef struct {
  char *title;
  gboolean is_part; /* of the row above */
  GStrv cells;      /* one for each column; may be "" */
} KsTableRow;

typedef struct {
  GPtrArray *columns; /* their titles */
  GPtrArray *rows;    /* KsTableRow */
} KsTable;

KsTable *ks_table_new(void);
void ks_table_free(KsTable *table);

/* `cells` has one text, or NULL, for each column. A row with none is left out. */
void ks_table_add(KsTable *table, const char *title, gboolean is_part, const char *const *cells);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsTable, ks_table_free)
