#include "formats/table/ks-marks.h"

#include "formats/table/ks-number.h"

#define SAMPLE_LINES 1000
#define SAMPLE_BYTES (1 << 20)

/* Those that also turn up inside cells come last, and so lose ties. */
static const char separators[] = "\t;|, ";

static gsize
count_numbers(const KsRows *rows)
{
  gsize count = 0;

  for (gsize i = 0; i < rows->extent; i++)
    count += ks_cell_is_number(rows->cells[i]);
  return count;
}

/* The index of the separator that finds the most numbers in a line; -1 if that splits nothing. */
static int
vote(KsCell line)
{
  g_autoptr(KsRows) rows = ks_rows_new(line.text, MIN(line.length, SAMPLE_BYTES));
  gsize most = 0;
  int best = -1;

  for (int i = 0; separators[i] != '\0'; i++) {
    rows->place = (KsRowCursor){line.text};
    rows->separator = separators[i];

    gsize count = ks_rows_next(rows) ? count_numbers(rows) : 0;
    if (count > most || (count > 0 && count == most && best < 0 && rows->n_cells > 1)) {
      most = count;
      best = rows->n_cells > 1 ? i : -1;
    }
  }
  return best;
}

/* Later lines count for more, since titles come first. */
char
ks_marks_guess_separator(KsRows *rows, char decimal)
{
  KsRowCursor start = rows->place;
  gsize votes[sizeof separators] = {0};
  int best = (int)(strchr(separators, decimal == ',' ? ';' : ',') - separators);
  KsCell line;

  for (gsize weight = 1; weight <= SAMPLE_LINES && rows->place.at - start.at < SAMPLE_BYTES &&
                         ks_rows_next_line(rows, &line);
       weight++) {
    int choice = vote(line);

    if (choice < 0 || separators[choice] == decimal)
      continue;
    votes[choice] += weight;
    if (votes[choice] > votes[best])
      best = choice;
  }
  rows->place = start;
  return separators[best];
}

char
ks_marks_take_separator_line(KsRows *rows)
{
  const gsize length = strlen("sep=");
  KsRowCursor start = rows->place;
  KsCell line;

  if (ks_rows_next_line(rows, &line)) {
    gsize quotes = line.length > 0 && line.text[0] == '"';

    if (line.length > length + 2 * quotes &&
        ks_cell_equals((KsCell){line.text + quotes, length}, "sep="))
      return line.text[quotes + length];
  }
  rows->place = start;
  return '\0';
}

/* "1,5" is two columns, or one with a decimal comma. It is two, with a note, unless something
 * speaks against that: a heading of one cell, a row with no comma, or digits such as "1,05". */
gboolean
ks_marks_check_pairs(const KsLayout *layout, KsRows *rows, KsDataSource *source, GError **error)
{
  KsRowCursor start = rows->place;
  gboolean doubtful = layout->header_extent == 1, possible = layout->header_extent != 2;
  g_autofree char *example = NULL;
  gsize line = 0;
  KsNumber number;

  while (possible && ks_rows_next(rows)) {
    possible = ks_number_parse(rows->text, ',', &number) && !number.is_grouped;
    doubtful = doubtful || rows->n_cells == 1 ||
               (rows->extent == 2 && rows->cells[1].length > 1 && rows->cells[1].text[0] == '0');
    if (example == NULL && rows->n_cells == 2) {
      example = ks_cell_excerpt(rows->text);
      line = rows->line;
    }
  }
  rows->place = start;
  if (!possible || example == NULL)
    return TRUE;
  if (doubtful)
    return ks_fail(error, KS_ERROR_FILE,
                   _("On line %zu, “%s” could be two columns, or one number with a decimal comma. "
                     "Say which with the option “separator=comma” or “decimal=comma”."),
                   line, example);
  ks_data_source_note(
      source,
      _("Line %zu and others like it were read as two columns. If they are single numbers, set "
        "the option “decimal=comma”."),
      line);
  return TRUE;
}

/* A cell such as "1,234", whose value depends on the decimal mark. */
typedef struct {
  char *text;
  gsize line, column;
} Doubt;

/* The first cell that can be read in only one way decides. */
static void
seek_decimal(KsLayout *layout, KsRows *rows, Doubt *doubt)
{
  while (layout->decimal == '\0' && ks_rows_next(rows)) {
    for (gsize i = 0; layout->decimal == '\0' && i < ks_layout_count_columns(layout, rows); i++) {
      KsCell cell = ks_rows_get(rows, ks_layout_get_column(layout, i));
      KsNumber point, comma;
      gboolean by_point = ks_number_parse(cell, '.', &point);

      if (by_point != ks_number_parse(cell, ',', &comma)) {
        layout->decimal = by_point ? '.' : ',';
      } else if (by_point && point.is_grouped != comma.is_grouped &&
                 (doubt->text == NULL || (point.is_grouped && strchr(doubt->text, ',') == NULL))) {
        g_free(doubt->text);
        *doubt = (Doubt){ks_cell_excerpt(cell), rows->line, ks_layout_get_column(layout, i)};
      }
    }
  }
}

/* Semicolons come from places that write decimal commas, so there a comma is trusted, and a point
 * is not. Elsewhere it is the other way round. */
gboolean
ks_marks_find_decimal(KsLayout *layout, KsRows *rows, KsDataSource *source, GError **error)
{
  KsRowCursor start = rows->place;
  Doubt doubt = {0};

  if (rows->separator == ';' ||
      ks_rows_count_left(rows, rows->separator == ',' ? '"' : ',', source) > 0)
    seek_decimal(layout, rows, &doubt);
  rows->place = start;

  g_autofree char *text = doubt.text;
  if (layout->decimal != '\0')
    return TRUE;

  layout->decimal = text != NULL && strchr(text, ',') != NULL ? ',' : '.';
  if (layout->decimal == ',' && rows->separator != ';')
    return ks_fail(error, KS_ERROR_FILE,
                   _("On line %zu, column %zu, the comma in “%s” could mark decimals or thousands. "
                     "Say which with the option “decimal=comma” or “decimal=point”."),
                   doubt.line, doubt.column + 1, text);
  if (layout->decimal == '.' && rows->separator == ';' && text != NULL)
    ks_data_source_note(
        source,
        _("The point on line %zu, column %zu was read as a decimal mark. If it marks thousands, "
          "set the option “decimal=comma”."),
        doubt.line, doubt.column + 1);
  return TRUE;
}
