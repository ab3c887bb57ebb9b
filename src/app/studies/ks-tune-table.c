#include "app/studies/ks-tune-table.h"

#include "app/kernel/ks-widgets.h"
#include "base/ks-text.h"
#include "present/studies/ks-tuning-text.h"

#define SHORTEST_BAR 0.005

enum {
  SETTING,
  SPEED,
  TIME,
  GAIN,
  STATUS,
  N_COLUMNS
};

static GtkWidget *
add_cell(GtkGrid *grid, int column, int row, const char *text, const char *css_class)
{
  GtkWidget *label = gtk_label_new(text);

  gtk_label_set_xalign(GTK_LABEL(label), column == TIME || column == GAIN ? 1 : 0);
  if (column == SETTING) {
    gtk_label_set_wrap(GTK_LABEL(label), TRUE);
    gtk_label_set_wrap_mode(GTK_LABEL(label), PANGO_WRAP_WORD_CHAR);
  }
  gtk_widget_add_css_class(label, "numeric");
  if (css_class != NULL)
    gtk_widget_add_css_class(label, css_class);
  gtk_grid_attach(grid, label, column, row, 1, 1);
  return label;
}

static void
add_bar(GtkGrid *grid, int row, const KsCandidate *candidate, double share, const char *css_class)
{
  GtkWidget *bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "fraction", MAX(share, SHORTEST_BAR),
                                "hexpand", TRUE, "valign", GTK_ALIGN_CENTER, NULL);
  g_autofree char *label = g_strdup_printf(_("Speed with %s"), candidate->label);

  ks_widget_set_label(bar, label);
  gtk_widget_add_css_class(bar, css_class);
  gtk_grid_attach(grid, bar, SPEED, row, 1, 1);
}

/* Where the bar would be: a wrong or failed setting has no speed to show. */
static void
add_problem(GtkGrid *grid, int row, const KsCandidate *candidate)
{
  g_autofree char *line = g_strdelimit(g_strdup(candidate->problem), "\n", ' ');
  GtkWidget *label = add_cell(grid, SPEED, row, line, "dim-label");

  g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 20, "hexpand", TRUE,
               "tooltip-text", candidate->problem, NULL);
}

/* Close settings need two decimals to be told apart. */
static char *
format_gain(double gain)
{
  g_autofree char *ratio = gain < 10 ? g_strdup_printf("%.2f", gain) : ks_format_ratio(gain);

  return g_strconcat(ratio, "×", NULL);
}

static void
add_row(GtkGrid *grid, int row, const KsSearch *search, const KsCandidate *candidate)
{
  const KsCandidate *start = ks_search_get_start(search);
  double time = ks_candidate_get_time(candidate)->median;
  double start_time = ks_candidate_get_time(start)->median;
  gboolean is_right = candidate->state == KS_CANDIDATE_VERIFIED;
  gboolean is_best = is_right && candidate == ks_search_get_best(search);
  const char *style = is_best ? "heading" : NULL;
  g_autofree char *seconds = time > 0 ? ks_format_seconds(time) : NULL;
  g_autofree char *gain =
      is_right && time > 0 && start_time > 0 ? format_gain(start_time / time) : NULL;

  add_cell(grid, SETTING, row, candidate->label, style);
  if (is_right)
    add_bar(grid, row, candidate, ks_search_get_speed(search, candidate),
            is_best              ? "best"
            : candidate == start ? "start"
                                 : "other");
  else
    add_problem(grid, row, candidate);
  add_cell(grid, TIME, row, seconds, is_right ? style : "dim-label");
  add_cell(grid, GAIN, row, gain, style);
  add_cell(grid, STATUS, row, ks_candidate_get_status(candidate, search),
           is_right ? style : "error");
}

GtkWidget *
ks_tune_table_new(const KsSearch *search)
{
  const char *titles[N_COLUMNS] = {_("Setting"), _("Speed"), _("Kernel"), _("Gain"), ""};
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 8);
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 18, "css-classes",
                               (const char *[]){"card", "result-card", "tune-table", NULL}, NULL);
  g_autoptr(GPtrArray) sorted = ks_search_sort(search);
  g_autofree char *heading = g_strdup_printf(
      ngettext("%s: %u setting", "%s: %u settings", sorted->len), search->label, sorted->len);
  int row = 0;

  for (int column = 0; column < N_COLUMNS; column++)
    add_cell(grid, column, row, titles[column], "dim-label");
  ks_foreach (KsCandidate, candidate, sorted)
    add_row(grid, ++row, search, candidate);

  gtk_box_append(GTK_BOX(box),
                 g_object_new(GTK_TYPE_LABEL, "label", heading, "xalign", 0.0, "wrap", TRUE,
                              "css-classes", (const char *[]){"heading", NULL}, NULL));
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(grid));
  return box;
}
