#include "present/ks-table.h"

static void
row_free(gpointer data)
{
  KsTextRow *row = data;

  g_free(row->title);
  g_strfreev(row->cells);
  g_free(row);
}

KsTextTable *
ks_text_table_new(void)
{
  KsTextTable *table = g_new(KsTextTable, 1);

  table->columns = g_ptr_array_new_with_free_func(g_free);
  table->rows = g_ptr_array_new_with_free_func(row_free);
  return table;
}

void
ks_text_table_free(KsTextTable *table)
{
  g_ptr_array_unref(table->columns);
  g_ptr_array_unref(table->rows);
  g_free(table);
}

void
ks_text_table_add(KsTextTable *table, const char *title, gboolean is_part, const char *const *cells)
{
  KsTextRow *row = g_new(KsTextRow, 1);
  gboolean any = FALSE;

  *row = (KsTextRow){g_strdup(title), is_part, g_new0(char *, table->columns->len + 1)};
  for (guint i = 0; i < table->columns->len; i++) {
    row->cells[i] = g_strdup(cells[i] != NULL ? cells[i] : "");
    any = any || cells[i] != NULL;
  }
  if (any)
    g_ptr_array_add(table->rows, row);
  else
    row_free(row);
}
