#include "formats/table/ks-layout.h"

#include "formats/table/ks-marks.h"
#include "formats/table/ks-number.h"
#include "formats/table/ks-table-options.h"

typedef struct {
  gsize n_numbers, n_words;
  gsize first_word;       /* its column */
  gboolean has_near_miss; /* a word that looks like a mistyped number */
} Census;

static gboolean
is_date(KsCell cell)
{
  return cell.length == strlen("2024-01-05") && cell.text[4] == '-' && cell.text[7] == '-';
}

static gboolean
is_near_miss(KsCell cell)
{
  gsize start = 0, n_others = 0;

  while (start + 1 < cell.length && strchr("+-.,", cell.text[start]) != NULL)
    start++;
  for (gsize i = start; i < cell.length; i++)
    n_others += !g_ascii_isdigit(cell.text[i]) && strchr("+-.,eE", cell.text[i]) == NULL;
  return (g_ascii_isdigit(cell.text[start]) && n_others <= 1 && !is_date(cell)) ||
         ks_cell_is_error_value(cell);
}

static Census
take_census(const KsLayout *layout, const KsRows *rows)
{
  Census census = {0};

  for (gsize i = 0; i < ks_layout_count_columns(layout, rows); i++) {
    KsCell cell = ks_rows_get(rows, ks_layout_get_column(layout, i));

    if (ks_cell_is_number(cell)) {
      census.n_numbers++;
    } else if (cell.length > 0) {
      census.first_word =
          census.n_words++ == 0 ? ks_layout_get_column(layout, i) : census.first_word;
      census.has_near_miss = census.has_near_miss || is_near_miss(cell);
    }
  }
  return census;
}

gboolean
ks_layout_fail_at_cell(const KsRows *rows, gsize column, GError **error)
{
  g_autofree char *text = ks_cell_excerpt(ks_rows_get(rows, column));

  if (rows->is_unfinished)
    return ks_fail(error, KS_ERROR_FILE,
                   _("A quotation mark on line %zu is never closed. Correct it, or copy the file "
                     "again if it is cut off."),
                   rows->line);
  return ks_fail(error, KS_ERROR_FILE,
                 _("On line %zu, column %zu, “%s” is not a number. Correct it, or leave it out "
                   "with the option “columns” or “skip”."),
                 rows->line, column + 1, text);
}

/* pandas names its columns 0, 1, 2 and so on, after an empty cell above the row numbers. */
static gboolean
is_numbered_header(const KsRows *rows)
{
  KsNumber number;

  for (gsize i = 1; i < rows->extent; i++) {
    if (!ks_number_parse(rows->cells[i], '.', &number) || !number.is_integer ||
        number.bits != i - 1)
      return FALSE;
  }
  if (rows->cells[0].length > 0 || rows->separator == '\t')
    return FALSE;

  gsize left = rows->end - rows->place.at;
  return left >= 2 && rows->place.at[0] == '0' && rows->place.at[1] == rows->separator;
}

/* Numbers with another separator than the rest of the file are data, not a heading. */
static gboolean
is_stray_data(KsCell cell)
{
  g_autofree char *text = g_strndup(cell.text, cell.length);

  return g_regex_match_simple("^[-+]?[0-9.]+([,;|\\s]+[-+]?[0-9.]+)+$", text, G_REGEX_RAW, 0);
}

/* Notes go into results, and a heading may name a patient, so it is not quoted. */
static void
note_heading(KsDataSource *source, gsize count, gsize line)
{
  if (count == 1)
    ks_data_source_note(source, _("The heading on line %zu was skipped."), line);
  else if (count > 1)
    ks_data_source_note(source,
                        ngettext("%zu line of headings was skipped, down to line %zu.",
                                 "%zu lines of headings were skipped, down to line %zu.", count),
                        count, line);
}

/* The numbers start at the first row that holds nothing else. A row just above it that is as wide
 * and partly numbers may be data with a bad cell, so it is never skipped as a heading. */
static gboolean
find_first_row(KsLayout *layout, KsRows *rows, KsDataSource *source, GError **error)
{
  g_autoptr(GError) suspect = NULL;
  gsize n_headings = 0, above = 0;

  for (KsRowCursor before = rows->place; ks_rows_next(rows); before = rows->place, n_headings++) {
    Census census = take_census(layout, rows);

    if (census.n_numbers > 0 && census.n_words == 0 && !is_numbered_header(rows)) {
      if (suspect != NULL && layout->header_extent == rows->extent)
        break;
      note_heading(source, n_headings, above);
      layout->first_line = rows->line;
      rows->place = before;
      return TRUE;
    }

    if (census.n_words > 0 && is_stray_data(rows->cells[census.first_word]))
      return ks_layout_fail_at_cell(rows, census.first_word, error);

    gboolean doubtful =
        census.n_words > 0 && (census.n_numbers > 0 || census.has_near_miss || rows->is_unfinished);
    if (!doubtful || layout->header_extent != rows->extent)
      g_clear_error(&suspect);
    if (doubtful && suspect == NULL)
      ks_layout_fail_at_cell(rows, census.first_word, &suspect);
    above = rows->line;
    layout->header = before;
    layout->header_extent = rows->extent;
    layout->first_unnamed = rows->cells[0].length == 0 && rows->extent > 1;
  }
  if (suspect != NULL) {
    g_propagate_error(error, g_steal_pointer(&suspect));
    return FALSE;
  }
  return ks_fail(
      error, KS_ERROR_FILE,
      layout->chosen
          ? _("The chosen columns hold no numbers. Check the option “columns”.")
          : _("The file holds no rows of numbers. Choose another file, or give its “separator”."));
}

/* Chooses the columns that hold no words in the last row, and lists the others in `labels`. */
static void
split_by_last_row(KsLayout *layout, KsRows *rows, GArray *labels)
{
  KsRowCursor start = rows->place, last = start;

  for (KsRowCursor before = start; ks_rows_next(rows); before = rows->place)
    last = before;
  rows->place = last;
  for (gsize i = 0, count = ks_rows_next(rows) ? rows->extent : 0; i < count; i++) {
    gboolean is_label = rows->cells[i].length > 0 && !ks_cell_is_number(rows->cells[i]);

    g_array_append_val(is_label ? labels : layout->columns, i);
  }
  layout->chosen = TRUE;
  rows->place = start;
}

/* One number among the words, or a single row, and the words may be bad cells instead. */
static gboolean
are_labels(GArray *labels, gsize width, KsRows *rows)
{
  KsRowCursor start = rows->place;
  gsize n_rows = 0;

  for (; ks_rows_next(rows); n_rows++) {
    if (rows->extent > width)
      return FALSE;
    for (guint i = 0; i < labels->len; i++) {
      if (ks_cell_is_number(ks_rows_get(rows, g_array_index(labels, gsize, i))))
        return FALSE;
    }
  }
  rows->place = start;
  return n_rows > 1;
}

/* Finds the first row of a table that has columns of names, dates or remarks. */
static gboolean
skip_labels(KsLayout *layout, KsRows *rows, KsDataSource *source)
{
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(gsize));

  split_by_last_row(layout, rows, labels);
  if (labels->len == 0 || !find_first_row(layout, rows, source, NULL) ||
      !are_labels(labels, labels->len + layout->columns->len, rows))
    return FALSE;

  for (guint i = 0; i < labels->len; i++)
    ks_data_source_note(source, _("Column %zu holds text, and was skipped."),
                        g_array_index(labels, gsize, i) + 1);
  return TRUE;
}

/* Chooses the columns that hold a number, or a spreadsheet's error, in some row as wide as the
 * last. Returns that width. */
static gsize
choose_numeric_columns(KsLayout *layout, KsRows *rows)
{
  KsRowCursor start = rows->place;
  gsize width = 0;

  while (ks_rows_next(rows))
    width = rows->extent;

  g_autofree gboolean *is_numeric = g_new0(gboolean, width + 1);
  for (rows->place = start; ks_rows_next(rows);) {
    for (gsize i = 0; rows->extent == width && i < width; i++)
      is_numeric[i] |= ks_cell_is_number(rows->cells[i]) || ks_cell_is_error_value(rows->cells[i]);
  }
  g_array_set_size(layout->columns, 0);
  for (gsize i = 0; i < width; i++) {
    if (is_numeric[i])
      g_array_append_val(layout->columns, i);
  }
  layout->chosen = TRUE;
  rows->place = start;
  return width;
}

/* A column of names is no fault, though it has the first word of every row. Fails with what is
 * wrong beside such columns, if there are any. */
static gboolean
check_beside_labels(KsLayout *layout, KsRows *rows, GError **error)
{
  gsize width = choose_numeric_columns(layout, rows);
  gboolean in_data = FALSE;

  while (layout->columns->len < width && ks_rows_next(rows)) {
    Census census = take_census(layout, rows);

    in_data |= rows->extent >= width && (census.n_numbers > 0 || census.has_near_miss);
    if (in_data && census.n_words > 0)
      return ks_layout_fail_at_cell(rows, census.first_word, error);
    if (in_data && rows->extent > width)
      return ks_fail(error, KS_ERROR_FILE,
                     _("Line %zu has more columns than the last line. Make the rows the same "
                       "length, or set the option “columns”."),
                     rows->line);
  }
  return TRUE;
}

static gboolean
find_numbers(KsLayout *layout, KsRows *rows, KsDataSource *source, GError **error)
{
  KsRowCursor start = rows->place;
  g_autoptr(GError) cause = NULL;

  if (find_first_row(layout, rows, source, &cause))
    return TRUE;
  rows->place = start;
  layout->header_extent = 0;
  if (!layout->chosen) {
    if (skip_labels(layout, rows, source))
      return TRUE;
    rows->place = start;
    if (!check_beside_labels(layout, rows, error))
      return FALSE;
  }
  g_propagate_error(error, g_steal_pointer(&cause));
  return FALSE;
}

static void
choose_all_columns(KsLayout *layout, KsRows *rows)
{
  KsRowCursor start = rows->place;

  ks_rows_next(rows);
  for (gsize column = 0; column < rows->n_cells; column++)
    g_array_append_val(layout->columns, column);
  rows->place = start;
}

gboolean
ks_layout_find(KsLayout *layout, KsRows *rows, KsDataSource *source, GError **error)
{
  char separator = ks_marks_take_separator_line(rows);

  layout->columns = g_array_new(FALSE, FALSE, sizeof(gsize));
  if (!ks_layout_apply_skip(rows, source, error) ||
      !ks_layout_parse_marks(source, &separator, &layout->decimal, error))
    return FALSE;

  gboolean guessed = separator == '\0' && layout->decimal == '\0';
  rows->separator = separator != '\0' ? separator : ks_marks_guess_separator(rows, layout->decimal);
  if (!ks_layout_choose_columns(layout, rows, source, error) ||
      !find_numbers(layout, rows, source, error))
    return FALSE;
  ks_layout_offer_columns(layout, rows, source);
  if (guessed && rows->separator == ',' && !ks_marks_check_pairs(layout, rows, source, error))
    return FALSE;
  if (!layout->chosen)
    choose_all_columns(layout, rows);
  return ks_marks_find_decimal(layout, rows, source, error);
}

void
ks_layout_clear(KsLayout *layout)
{
  g_clear_pointer(&layout->columns, g_array_unref);
}
