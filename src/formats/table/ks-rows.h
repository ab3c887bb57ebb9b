/* A table's text as rows of cells, without its comments and empty rows. */
#pragma once

#include "formats/ks-format.h"

#include <csv.h>

/* Text is often several times the size of its values, so only this much of it is held at once. */
#define KS_ROWS_STRETCH ((gsize)1 << 20)

/* Trimmed and unquoted; not NUL-terminated, and valid until the next row. */
typedef struct {
  const char *text;
  gsize length;
} KsCell;

/* Where reading goes on. Copy it to come back to a row. */
typedef struct {
  const char *at;
  gsize line; /* lines passed */
  gsize n_comments, n_empty;
} KsRowCursor;

typedef struct {
  char separator; /* ' ' is any run of spaces and tabs */
  char newline;
  KsRowCursor place;
  const char *end;

  /* The current row. */
  KsCell *cells;
  gsize n_cells;
  gsize extent; /* the same, without empty cells at the end */
  gsize line;
  KsCell text;            /* its first line */
  gboolean is_unfinished; /* it opens a quotation that never ends */

  /*< private >*/
  gsize capacity;
  gboolean ended;
  struct csv_parser parser;
  GStringChunk *unquoted;
} KsRows;

KsRows *ks_rows_new(const char *text, gsize size);
void ks_rows_free(KsRows *rows);

/* FALSE at the end. */
gboolean ks_rows_next(KsRows *rows);

/* Passes one line whatever it holds, and gives it untrimmed. */
gboolean ks_rows_next_line(KsRows *rows, KsCell *line);

/* How often a byte occurs in what is left of the text, which is that of `source`. */
gsize ks_rows_count_left(const KsRows *rows, char byte, const KsDataSource *source);

/* An empty cell if the row is shorter. */
KsCell ks_rows_get(const KsRows *rows, gsize column);

gboolean ks_cell_equals(KsCell cell, const char *text);

/* Whether it starts with "#DIV/0!" or the like. */
gboolean ks_cell_is_error_value(KsCell cell);

/* Short, valid UTF-8, for a message. */
char *ks_cell_excerpt(KsCell cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsRows, ks_rows_free)
