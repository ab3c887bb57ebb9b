#include "app/results/ks-table-grid.h"

/* Laying out more would hold up the main loop. Reports have them all. */
#define MAX_ROWS 200
#define LONGEST_UNIT strlen("GB/s")

/* Keeps each number on one line with its unit. */
static PangoAttrList *
join_units(const char *text)
{
  PangoAttrList *joins = pango_attr_list_new();

  for (guint i = 0; text[i] != '\0'; i++) {
    if (!g_ascii_isdigit(text[i]) || text[i + 1] != ' ')
      continue;

    guint length = strcspn(text + i + 2, " ),");
    if (length == 0 || length > LONGEST_UNIT)
      continue;

    PangoAttribute *join = pango_attr_allow_breaks_new(FALSE);
    join->start_index = i;
    join->end_index = i + 2 + length;
    pango_attr_list_insert(joins, join);
  }
  return joins;
}

static GtkWidget *
add_cell(GtkGrid *grid, int column, int row, const char *text, const char *style)
{
  g_autoptr(PangoAttrList) joins = join_units(text);
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "yalign", 0.0, "wrap", TRUE,
                   "wrap-mode", PANGO_WRAP_WORD_CHAR, "hexpand", TRUE, "attributes", joins, NULL);

  gtk_widget_add_css_class(label, style);
  gtk_grid_attach(grid, label, column, row, 1, 1);
  return label;
}

static void
add_row(const KsTable *table, GtkGrid *grid, int index)
{
  const KsTableRow *row = table->rows->pdata[index];

  add_cell(grid, 0, index + 1, row->title, row->is_part ? "result-part" : "heading");
  for (int i = 0; row->cells[i] != NULL; i++) {
    g_autofree char *place =
        g_strdup_printf("%s, %s", row->title, (char *)table->columns->pdata[i]);

    if (*row->cells[i] != '\0')
      gtk_accessible_update_property(
          GTK_ACCESSIBLE(add_cell(grid, i + 1, index + 1, row->cells[i], "numeric")),
          GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, place, -1);
  }
}

void
ks_table_fill_grid(const KsTable *table, GtkGrid *grid)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child(GTK_WIDGET(grid))) != NULL)
    gtk_grid_remove(grid, child);
  for (int i = 0; i < (int)table->columns->len; i++)
    add_cell(grid, i + 1, 0, table->columns->pdata[i], "heading");
  for (int i = 0; i < (int)MIN(table->rows->len, MAX_ROWS); i++)
    add_row(table, grid, i);
  if (table->rows->len > MAX_ROWS)
    add_cell(grid, 0, MAX_ROWS + 1, _("Further rows are not shown."), "dim-label");
}

void
ks_table_present(const KsTable *table, const char *title, GtkWidget *parent)
{
  g_autoptr(GtkBuilder) builder =
      gtk_builder_new_from_resource("/org/kernelscope/Kernelscope/results/table-window.ui");
  GObject *window = gtk_builder_get_object(builder, "window");

  ks_table_fill_grid(table, GTK_GRID(gtk_builder_get_object(builder, "grid")));
  g_object_set(window, "title", title, "transient-for", gtk_widget_get_root(parent), NULL);
  gtk_window_present(GTK_WINDOW(window));
  gtk_widget_grab_focus(GTK_WIDGET(gtk_builder_get_object(builder, "scroller")));
}
