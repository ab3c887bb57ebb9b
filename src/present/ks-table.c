#include "present/ks-table.h"

static void
row_free(gpointer data)
{
  KsTableRow *row = data;

  g_free(row->title);
  g_strfreev(row->cells);
  g_free(row);
}

KsTable *
ks_table_new(void)
{
  KsTable *table = g_new0(KsTable, 1);

  table->columns = g_ptr_array_new_with_free_func(g_free);
  table->rows = g_ptr_array_new_with_free_func(row_free);
  return table;
}

void
ks_table_free(KsTable *table)
{
  g_ptr_array_unref(table->columns);
  g_ptr_array_unref(table->rows);
  g_free(table);
}

void
ks_table_add(KsTable *table, const char *title, gboolean is_part, const char *const *cells)
{
  KsTableRow *row = g_new(KsTableRow, 1);
  gboolean any = FALSE;

  *row = (KsTableRow){g_strdup(title), is_part, g_new0(char *, table->columns->len + 1)};
  for (guint i = 0; i < table->columns->len; i++) {
    row->cells[i] = g_strdup(cells[i] != NULL ? cells[i] : "");
    any = any || cells[i] != NULL;
  }
  if (any)
    g_ptr_array_add(table->rows, row);
  else
    row_free(row);
}

void
ks_table_add_columns(KsTable *table, const char *const *titles)
{
  for (; *titles != NULL; titles++)
    g_ptr_array_add(table->columns, g_strdup(*titles));
}

const char *
ks_table_get_cell(const KsTable *table, guint row, guint column)
{
  if (row == 0)
    return column > 0              ? table->columns->pdata[column - 1]
           : table->corner != NULL ? table->corner
                                   : "";

  const KsTableRow *cells = table->rows->pdata[row - 1];
  return column > 0 ? cells->cells[column - 1] : cells->title;
}
