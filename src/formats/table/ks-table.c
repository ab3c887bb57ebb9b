/* CSV and other tables of numbers in text. */
#include "formats/ks-release.h"
#include "formats/table/ks-layout.h"
#include "formats/table/ks-number.h"
#include "formats/table/ks-table-write.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LARGEST_EXACT 0x1p53

/* A table is integers, with all their digits, until a cell needs more. */
typedef union {
  guint64 bits;
  double real;
} Value;

typedef struct {
  const KsLayout *layout;
  Value *values;
  gsize count, n_rows;
  KsDtype dtype;
  gboolean has_negative, has_long_integer, has_groups;
  gsize n_missing;
  gsize *n_empty;                     /* for each column */
  gsize fewest_cells, line_of_fewest; /* the shortest row */
} Table;

static gsize
get_column(const Table *table, gsize i)
{
  return g_array_index(table->layout->columns, gsize, i);
}

static void
change_to_floats(Table *table)
{
  for (Value *value = table->values; value < table->values + table->count; value++)
    value->real = table->dtype == KS_UINT64 ? (double)value->bits : (double)(gint64)value->bits;
  table->dtype = KS_FLOAT64;
}

static void
append(Table *table, const KsNumber *number)
{
  if (table->dtype != KS_FLOAT64) {
    gboolean needs_unsigned =
        table->dtype == KS_UINT64 || (number->value > 0 && number->bits > G_MAXINT64);

    table->has_negative |= number->value < 0;
    if (!number->is_integer || (needs_unsigned && table->has_negative))
      change_to_floats(table);
    else if (needs_unsigned)
      table->dtype = KS_UINT64;
  }
  table->has_long_integer |= number->is_integer && ABS(number->value) >= LARGEST_EXACT;
  table->has_groups |= number->is_grouped;
  table->n_missing += number->is_missing;
  if (table->dtype == KS_FLOAT64)
    table->values[table->count++].real = number->value;
  else
    table->values[table->count++].bits = number->bits;
}

static gboolean
fail_ragged(gsize line, gsize found, gsize wanted, const Table *table, GError **error)
{
  return ks_fail(error, KS_ERROR_FILE,
                 ngettext("Line %zu has %zu column, but line %zu has %zu. Make the rows the same "
                          "length, or set the option “separator”, “columns” or “skip”.",
                          "Line %zu has %zu columns, but line %zu has %zu. Make the rows the same "
                          "length, or set the option “separator”, “columns” or “skip”.",
                          found),
                 line, found, table->layout->first_line, wanted);
}

static gboolean
read_row(Table *table, const KsRows *rows, GError **error)
{
  gsize width = table->layout->columns->len;

  if (rows->is_unfinished)
    return ks_layout_fail_at_cell(rows, 0, error);
  for (gsize i = 0; i < width; i++) {
    KsCell cell = ks_rows_get(rows, get_column(table, i));
    KsNumber number;

    if (!ks_number_parse(cell, table->layout->decimal, &number))
      return ks_layout_fail_at_cell(rows, get_column(table, i), error);
    table->n_empty[i] += cell.length == 0;
    append(table, &number);
  }
  if (!table->layout->chosen && rows->extent > width)
    return fail_ragged(rows->line, rows->extent, width, table, error);
  if (rows->n_cells < table->fewest_cells) {
    table->fewest_cells = rows->n_cells;
    table->line_of_fewest = rows->line;
  }
  table->n_rows++;
  return TRUE;
}

static gboolean
read_rows(Table *table, KsRows *rows, KsDataSource *source, GError **error)
{
  for (gsize held_from = 0; ks_rows_next(rows);) {
    gsize offset = (const guint8 *)rows->place.at - source->bytes;

    if (!read_row(table, rows, error))
      return FALSE;
    if (offset - held_from >= KS_ROWS_STRETCH) {
      ks_data_source_report(source, (double)offset / source->size);
      ks_data_source_release(source, held_from, offset - held_from);
      held_from = offset;
    }
  }
  return TRUE;
}

/* Rows may differ in their trailing separators, but none may stop short of a column in use. */
static gboolean
check_lengths(const Table *table, GError **error)
{
  gsize needed = 0;

  for (gsize i = 0; i < table->layout->columns->len; i++) {
    if (table->layout->chosen || table->n_empty[i] < table->n_rows)
      needed = MAX(needed, get_column(table, i) + 1);
  }
  if (table->fewest_cells >= needed)
    return TRUE;
  if (table->layout->chosen)
    return ks_fail(error, KS_ERROR_FILE,
                   _("Line %zu has no column %zu. Check that line and the option “columns”."),
                   table->line_of_fewest, needed);
  return fail_ragged(table->line_of_fewest, table->fewest_cells, needed, table, error);
}

/* pandas and R put row numbers first, under an empty name. */
static gboolean
starts_with_row_numbers(const Table *table)
{
  double first = 0;

  if (table->layout->chosen || !table->layout->first_unnamed || table->layout->columns->len < 2)
    return FALSE;
  for (gsize row = 0; row < table->n_rows; row++) {
    Value value = table->values[row * table->layout->columns->len];
    double number = table->dtype == KS_FLOAT64 ? value.real : (double)value.bits;

    first = row == 0 && number == 1 ? 1 : first;
    if (number != first + row)
      return FALSE;
  }
  return TRUE;
}

/* Keeps the columns that hold data. Returns whether that is all of them. */
static gboolean
narrow_columns(const Table *table, KsLayout *layout, KsDataSource *source)
{
  gboolean numbered = starts_with_row_numbers(table);
  guint width = layout->columns->len, kept = 0;

  for (guint i = numbered; i < width; i++) {
    if (table->n_empty[i] < table->n_rows)
      g_array_index(layout->columns, gsize, kept++) = get_column(table, i);
  }
  if (kept == width || kept == 0)
    return TRUE;

  guint n_empty = width - kept - numbered;
  if (numbered)
    ks_data_source_note(source, _("The first column only numbers the rows, and was skipped."));
  if (n_empty > 0)
    ks_data_source_note(
        source, ngettext("%u empty column was skipped.", "%u empty columns were skipped.", n_empty),
        n_empty);
  g_array_set_size(layout->columns, kept);
  layout->chosen = TRUE;
  return FALSE;
}

static void
add_notes(const Table *table, const KsRowCursor *end, KsDataSource *source)
{
  if (end->n_comments > 0)
    ks_data_source_note(source,
                        ngettext("%zu comment line was skipped.", "%zu comment lines were skipped.",
                                 end->n_comments),
                        end->n_comments);
  if (end->n_empty > 0)
    ks_data_source_note(
        source,
        ngettext("%zu empty row was skipped.", "%zu empty rows were skipped.", end->n_empty),
        end->n_empty);
  if (table->layout->decimal == ',')
    ks_data_source_note(source, _("Commas were read as decimal marks."));
  if (table->has_groups)
    ks_data_source_note(
        source, _("Marks between groups of three digits were read as thousands separators."));
  if (table->n_missing > 0)
    ks_data_source_note(source,
                        ngettext("%zu cell has no value, and was read as NaN.",
                                 "%zu cells have no value, and were read as NaN.",
                                 table->n_missing),
                        table->n_missing);
  if (table->has_long_integer && table->dtype == KS_FLOAT64)
    ks_data_source_note(
        source, _("Whole numbers of 16 digits or more may be rounded, because other cells need "
                  "float64. Choose their columns alone to keep every digit."));
}

static KsArray *
read_values(KsLayout *layout, KsRows *rows, KsDataSource *source, GError **error)
{
  /* Pages that are never written cost nothing, so room for every line is no waste. */
  KsShape shape = {2, {ks_rows_count_left(rows, rows->newline, source) + 1, layout->columns->len}};
  g_autoptr(KsArray) room = ks_array_new(KS_FLOAT64, &shape, error);
  if (room == NULL)
    return NULL;

  g_autofree gsize *n_empty = g_new0(gsize, layout->columns->len);
  const Table blank = {layout, room->data, .dtype = KS_INT64, .n_empty = n_empty,
                       .fewest_cells = G_MAXSIZE};
  Table table = blank;
  KsRowCursor start = rows->place;
  if (!read_rows(&table, rows, source, error) || !check_lengths(&table, error))
    return NULL;

  /* Reading again, rather than moving values, gives back the integers that NaN made floats. */
  if (!narrow_columns(&table, layout, source)) {
    table = blank;
    rows->place = start;
    if (!read_rows(&table, rows, source, error))
      return NULL;
  }
  add_notes(&table, &rows->place, source);

  shape = (KsShape){2, {table.n_rows, layout->columns->len}};
  if (shape.size[0] == 1 || shape.size[1] == 1)
    shape = (KsShape){1, {table.count}};
  return ks_array_view(room, table.dtype, &shape);
}

static KsArray *
read_text(KsDataSource *source, GError **error)
{
  if (!ks_data_source_is_text(source))
    return ks_fail_null(
        error, KS_ERROR_FILE,
        _("The file is binary, or UTF-16 with no byte-order mark. Save the table as “CSV UTF-8”."));

  gsize start = ks_data_source_has_bytes(source, 0, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))
                    ? strlen(BYTE_ORDER_MARK)
                    : 0;
  g_autoptr(KsRows) rows = ks_rows_new((const char *)source->bytes + start, source->size - start);
  g_auto(KsLayout) layout = {0};
  return ks_layout_find(&layout, rows, source, error) ? read_values(&layout, rows, source, error)
                                                      : NULL;
}

/* UTF-16 is what Excel calls “Unicode text”. */
static KsArray *
read_table(KsDataSource *source, GError **error)
{
  if (!ks_data_source_has_bytes(source, 0, "\xff\xfe", 2) &&
      !ks_data_source_has_bytes(source, 0, "\xfe\xff", 2))
    return read_text(source, error);

  KsDataSource converted = *source;
  g_autofree char *text = g_convert((const char *)source->bytes, (gssize)source->size, "UTF-8",
                                    "UTF-16", NULL, &converted.size, NULL);
  if (text == NULL)
    return ks_fail_null(error, KS_ERROR_FILE,
                        _("The UTF-16 text is cut off or damaged. Copy or export it again."));
  converted.bytes = (const guint8 *)text;
  return read_text(&converted, error);
}

const KsFormat ks_format_table = {
    .key = "table",
    .extensions = ".csv .tsv .tab .txt",
    .options = "separator decimal columns skip",
    .read = read_table,
    .write = ks_table_write,
};
