#include "run/checks/ks-oclgrind-log.h"

#define MAX_MISTAKES 50

/* What Oclgrind calls the text that it was given. */
#define MAIN_SOURCE "input.cl"

typedef struct {
  char *item; /* "7, 0, 0" */
  char *file;
  guint line, column;
} Side;

/* A heading, and the indented lines under it. Only a race has a second side. */
typedef struct {
  const char *heading;
  gboolean has_details;
  Side sides[2];
  guint side;
} Entry;

static const struct {
  const char *start, *text;
} explanations[] = {
    {"Invalid read of size * at global", N_("This reads outside a buffer.")},
    {"Invalid read of size * at constant", N_("This reads outside a __constant buffer or array.")},
    {"Invalid read of size * at local", N_("This reads outside a __local array.")},
    {"Invalid read of size * at private", N_("This reads outside a private array.")},
    {"Invalid write of size * at global", N_("This writes outside a buffer.")},
    {"Invalid write of size * at local", N_("This writes outside a __local array.")},
    {"Invalid write of size * at private", N_("This writes outside a private array.")},
    {"Index * exceeds static array size", N_("This index is past the end of its array.")},
    {"*naligned", N_("This address is not aligned for its type.")},
    {"Read-write data race at local",
     N_("Race: one work-item reads local memory that another writes, with no barrier between.")},
    {"Write-write data race at local",
     N_("Race: two work-items write different values to one place in local memory.")},
    {"Read-write data race at global",
     N_("Race: one work-item reads a buffer where another writes it. Use a second buffer, or an "
        "atomic function.")},
    {"Write-write data race at global",
     N_("Race: two work-items write different values to one place in a buffer.")},
    {"Work-group divergence detected (barrier)",
     N_("Only some of a group’s work-items reach this barrier.")},
};

/* NULL for a kind of mistake that only Oclgrind has words for. */
static const char *
explain(const char *heading)
{
  for (gsize i = 0; i < G_N_ELEMENTS(explanations); i++) {
    g_autofree char *pattern = g_strconcat(explanations[i].start, "*", NULL);

    if (g_pattern_match_simple(pattern, heading))
      return _(explanations[i].text);
  }
  return NULL;
}

/* "At line 2 (column 10) of ./tools.h:" */
static void
read_place(Side *side, const char *line)
{
  const char *column = strstr(line, "(column "), *file = strstr(line, " of ");

  if (file == NULL)
    return;
  file += strlen(g_str_has_prefix(file, " of ./") ? " of ./" : " of ");
  side->line = (guint)g_ascii_strtoull(line + strlen("At line "), NULL, 10);
  side->column =
      column != NULL ? (guint)g_ascii_strtoull(column + strlen("(column "), NULL, 10) : 0;
  side->file = g_strndup(file, strlen(file) - (g_str_has_suffix(file, ":") ? 1 : 0));
}

static void
read_detail(Entry *entry, const char *line)
{
  entry->has_details = TRUE;
  if (g_str_has_prefix(line, "Second entity:"))
    entry->side = 1;

  Side *side = &entry->sides[entry->side];
  const char *item = strstr(line, " Global(");
  if (side->file == NULL && g_str_has_prefix(line, "At line ")) {
    read_place(side, line);
  } else if (side->item == NULL && side->file == NULL && item != NULL) {
    item += strlen(" Global(");

    GString *ids = g_string_new_len(item, (gssize)strcspn(item, ")"));
    g_string_replace(ids, ",", ", ", 0);
    side->item = g_string_free(ids, FALSE);
  }
}

static void
add_message(KsOclgrindLog *log, KsSeverity severity, const Side *side, const char *text)
{
  gboolean is_main = side->file == NULL || g_str_equal(side->file, MAIN_SOURCE);
  KsMessage *message =
      ks_program_add_message(log->findings, severity, is_main ? KS_GIVEN_TEXT : side->file, text);

  message->line = side->line;
  message->column = side->column;
}

static char *
describe(const Entry *entry, const char *explanation, const char *doubt)
{
  GString *text = g_string_new(explanation != NULL ? explanation : entry->heading);
  const char *one = entry->sides[0].item, *other = entry->sides[1].item;

  if (one != NULL) {
    g_string_append(text, explanation != NULL ? " " : ". ");
    if (other != NULL)
      g_string_append_printf(text, _("Seen in work-items (%s) and (%s)."), one, other);
    else
      g_string_append_printf(text, _("Seen in work-item (%s)."), one);
  }
  if (doubt != NULL)
    g_string_append_printf(text, " %s", doubt);
  return g_string_free(text, FALSE);
}

static void
add_mistake(KsOclgrindLog *log, Entry *entry, const char *doubt)
{
  Side *first = &entry->sides[0], *second = &entry->sides[1];
  const char *explanation = explain(entry->heading);

  /* A race is logged from both sides. It is shown at the later one. */
  if (second->line > first->line) {
    Side earlier = *first;

    *first = *second;
    *second = earlier;
  }

  g_autofree char *kind = explanation != NULL
                              ? g_strdup(explanation)
                              : g_strndup(entry->heading, strcspn(entry->heading, G_CSET_DIGITS));
  if (g_hash_table_size(log->seen) >= MAX_MISTAKES ||
      !g_hash_table_add(log->seen, g_strdup_printf("%s:%u:%u:%s", first->file ? first->file : "",
                                                   first->line, second->line, kind)))
    return;

  g_autofree char *text = describe(entry, explanation, doubt);
  add_message(log, doubt != NULL ? KS_SEVERITY_WARNING : KS_SEVERITY_ERROR, first, text);
  if (second->line > 0 && second->line != first->line)
    add_message(log, KS_SEVERITY_NOTE, second, _("The other side of that race is here."));
}

static void
finish_entry(KsOclgrindLog *log, Entry *entry, const char *doubt)
{
  if (entry->heading == NULL)
    return;
  if (strstr(entry->heading, "suppressing further errors") != NULL)
    log->overflowed = TRUE;
  else if (entry->has_details)
    add_mistake(log, entry, doubt);

  for (gsize i = 0; i < G_N_ELEMENTS(entry->sides); i++) {
    g_free(entry->sides[i].item);
    g_free(entry->sides[i].file);
  }
}

void
ks_oclgrind_log_read(KsOclgrindLog *log, const char *text, const char *doubt)
{
  g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
  Entry entry = {0};
  gboolean is_reason = FALSE;

  for (char **line = lines; *line != NULL; line++) {
    if (is_reason && **line != '\0') {
      ks_set_string(&log->unsupported, g_strstrip(*line));
      return;
    }
    if (g_ascii_isspace(**line)) {
      if (entry.heading != NULL)
        read_detail(&entry, g_strstrip(*line));
    } else if (**line != '\0') {
      finish_entry(log, &entry, doubt);
      is_reason = g_str_has_prefix(*line, "OCLGRIND FATAL ERROR");
      entry = (Entry){is_reason ? NULL : *line};
    }
  }
  finish_entry(log, &entry, doubt);
}
