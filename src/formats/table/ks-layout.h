/* How a table is laid out: its separator, its decimal mark, and where its numbers are. */
#pragma once

#include "formats/ks-format.h"
#include "formats/table/ks-rows.h"

typedef struct {
  char decimal;
  GArray *columns; /* gsize, from 0: those to read */
  gboolean chosen; /* otherwise they are all the cells of the first row */
  gsize first_line;
  KsRowCursor header;
  gsize header_extent; /* the cells of the row above the numbers; 0 if there is none */
  gboolean first_unnamed;
} KsLayout;

/* Sets the separator of `rows`, and leaves it before the first row of numbers. */
gboolean ks_layout_find(KsLayout *layout, KsRows *rows, KsDataSource *source, GError **error);
void ks_layout_clear(KsLayout *layout);

/* Names a cell of the current row that is no number, and is FALSE. */
gboolean ks_layout_fail_at_cell(const KsRows *rows, gsize column, GError **error);

/* The number of cells to read from the current row, and the column of each. */
static inline gsize
ks_layout_count_columns(const KsLayout *layout, const KsRows *rows)
{
  return layout->chosen ? layout->columns->len : rows->extent;
}

static inline gsize
ks_layout_get_column(const KsLayout *layout, gsize i)
{
  return layout->chosen ? g_array_index(layout->columns, gsize, i) : i;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsLayout, ks_layout_clear)
