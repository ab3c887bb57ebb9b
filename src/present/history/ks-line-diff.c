#include "present/history/ks-line-diff.h"

/* Past this many lines between the first and the last change, no more are matched up. */
#define MAX_MATCHED 2000
#define MAX_LISTED 200
#define MAX_LENGTH 300

typedef struct {
  GStrv lines;
  guint start, end; /* of the part that differs */
} Side;

static Side
side_new(const char *text)
{
  Side side = {g_strsplit(text, "\n", -1)};

  for (; side.lines[side.end] != NULL; side.end++)
    g_strchomp(side.lines[side.end]);
  return side;
}

static void
trim(Side *a, Side *b)
{
  for (; a->start < MIN(a->end, b->end) && g_str_equal(a->lines[a->start], b->lines[b->start]);
       b->start++)
    a->start++;
  for (; MIN(a->end, b->end) > a->start && g_str_equal(a->lines[a->end - 1], b->lines[b->end - 1]);
       b->end--)
    a->end--;
}

/* At [i * (m + 1) + j], how many lines the two sides have in common from i and j on. */
static guint16 *
count_common(char **a, guint n, char **b, guint m)
{
  guint16 *common = g_new0(guint16, (gsize)(n + 1) * (m + 1));

  for (guint i = n; i-- > 0;) {
    for (guint j = m; j-- > 0;) {
      guint16 *here = common + i * (m + 1) + j;

      *here = g_str_equal(a[i], b[j]) ? here[m + 2] + 1 : MAX(here[1], here[m + 1]);
    }
  }
  return common;
}

static void
list_line(GString *text, char sign, const Side *side, guint index)
{
  const char *line = side->lines[side->start + index];
  g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_LENGTH));

  g_string_append_printf(text, "%c %4u  %s\n", sign, side->start + index + 1, start);
}

char *
ks_line_diff(const char *before, const char *after)
{
  Side a = side_new(before), b = side_new(after);
  GString *text = g_string_new(NULL);

  trim(&a, &b);

  guint n = MIN(a.end - a.start, MAX_MATCHED), m = MIN(b.end - b.start, MAX_MATCHED), i = 0, j = 0;
  g_autofree guint16 *common = count_common(a.lines + a.start, n, b.lines + b.start, m);
  for (guint listed = 0; (i < n || j < m) && listed < MAX_LISTED;) {
    const guint16 *here = common + i * (m + 1) + j;

    if (i < n && j < m && g_str_equal(a.lines[a.start + i], b.lines[b.start + j])) {
      i++;
      j++;
      continue;
    }
    if (j == m || (i < n && here[m + 1] >= here[1]))
      list_line(text, '-', &a, i++);
    else
      list_line(text, '+', &b, j++);
    listed++;
  }
  if (a.start + i < a.end || b.start + j < b.end)
    g_string_append(text, "…");
  g_strfreev(a.lines);
  g_strfreev(b.lines);
  return g_strchomp(g_string_free(text, FALSE));
}
