#include "formats/table/ks-table-options.h"

#define MAX_COLUMN (1 << 24)
#define MAX_OFFERED_COLUMNS 100 /* a wider table is a matrix */
#define HEADER_SEARCH_ROWS 1000

gboolean
ks_layout_apply_skip(KsRows *rows, KsDataSource *source, GError **error)
{
  const char *text = ks_data_source_get_option(source, "skip");
  guint64 count = 0;

  if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXSIZE, &count, NULL))
    return ks_fail(error, KS_ERROR_USAGE, _("“%s” is not a number of lines to skip."), text);
  for (KsCell line; rows->place.line < count && ks_rows_next_line(rows, &line);)
    continue;
  return TRUE;
}

/* 0 unless `text` is one of the `allowed` marks, or the name of one. */
static char
parse_mark(const char *text, const char *allowed)
{
  static const struct {
    const char *name;
    char mark;
  } names[] = {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"\\t", '\t'},
               {"space", ' '}, {"point", '.'},     {"dot", '.'}};
  char mark = strlen(text) == 1 ? text[0] : '\0';

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    if (g_ascii_strcasecmp(text, names[i].name) == 0)
      mark = names[i].mark;
  }
  return strchr(allowed, mark) != NULL ? mark : '\0';
}

gboolean
ks_layout_parse_marks(const KsDataSource *source, char *separator, char *decimal, GError **error)
{
  const char *text = ks_data_source_get_option(source, "separator");

  if (text != NULL && (*separator = parse_mark(text, ",;\t |:")) == '\0')
    return ks_fail(error, KS_ERROR_USAGE,
                   _("“%s” is not a separator. Use comma, semicolon, tab, space, “|” or “:”."),
                   text);
  text = ks_data_source_get_option(source, "decimal");
  if (text != NULL && (*decimal = parse_mark(text, ".,")) == '\0')
    return ks_fail(error, KS_ERROR_USAGE, _("“%s” is not a decimal mark. Use point or comma."),
                   text);
  return TRUE;
}

/* "3" or "2-5" */
static gboolean
add_range(GArray *columns, const char *text)
{
  g_auto(GStrv) ends = g_strsplit(text, "-", 2);
  guint64 first, last;

  if (ends[0] == NULL || !g_ascii_string_to_unsigned(ends[0], 10, 1, MAX_COLUMN, &first, NULL) ||
      !g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, first, MAX_COLUMN, &last, NULL))
    return FALSE;
  for (gsize column = first - 1; column < last; column++)
    g_array_append_val(columns, column);
  return TRUE;
}

static gboolean
add_named(GArray *columns, KsRows *rows, const char *name)
{
  KsRowCursor start = rows->place;
  gboolean found = FALSE;

  for (int i = 0; !found && i < HEADER_SEARCH_ROWS && ks_rows_next(rows); i++) {
    for (gsize column = 0; !found && column < rows->extent; column++) {
      found = ks_cell_equals(rows->cells[column], name);
      if (found)
        g_array_append_val(columns, column);
    }
  }
  rows->place = start;
  return found;
}

gboolean
ks_layout_choose_columns(KsLayout *layout, KsRows *rows, const KsDataSource *source, GError **error)
{
  const char *text = ks_data_source_get_option(source, "columns");
  g_auto(GStrv) items = g_strsplit(text != NULL ? text : "", ",", -1);

  for (GStrv item = items; *item != NULL; item++) {
    g_strstrip(*item);
    if (!add_range(layout->columns, *item) && !add_named(layout->columns, rows, *item))
      return ks_fail(
          error, KS_ERROR_USAGE,
          _("There is no column “%s”. Give names from the header, or numbers from 1, as in 2,4-6."),
          *item);
    layout->chosen = TRUE;
  }
  return TRUE;
}

static GPtrArray *
read_excerpts(KsRows *rows, KsRowCursor place)
{
  GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
  KsRowCursor start = rows->place;

  rows->place = place;
  if (ks_rows_next(rows) && rows->extent <= MAX_OFFERED_COLUMNS) {
    for (gsize i = 0; i < rows->extent; i++)
      g_ptr_array_add(texts, ks_cell_excerpt(rows->cells[i]));
  }
  rows->place = start;
  return texts;
}

void
ks_layout_offer_columns(const KsLayout *layout, KsRows *rows, KsDataSource *source)
{
  g_autoptr(GPtrArray) firsts = read_excerpts(rows, rows->place);
  if (firsts->len < 2)
    return;

  g_autoptr(GPtrArray) names = layout->header_extent >= firsts->len
                                   ? read_excerpts(rows, layout->header)
                                   : g_ptr_array_new();
  g_autoptr(GPtrArray) values = g_ptr_array_new_null_terminated(0, g_free, TRUE),
                       labels = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (guint i = 0; i < MAX(firsts->len, names->len); i++) {
    const char *name = i < names->len ? names->pdata[i] : "";
    const char *first = i < firsts->len ? firsts->pdata[i] : "";

    g_ptr_array_add(values, g_strdup_printf("%u", i + 1));
    g_ptr_array_add(labels, *name != '\0' ? g_strdup_printf("%s (%s, …)", name, first)
                                          : g_strdup_printf(_("Column %u (%s, …)"), i + 1, first));
  }
  ks_data_source_offer(source, "columns", (const char *const *)values->pdata,
                       (const char *const *)labels->pdata, TRUE);
}
