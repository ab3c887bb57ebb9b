#include "app/kernel/ks-rounds-row.h"

#include "app/kernel/ks-named-rows.h"
#include "base/ks-text.h"

struct _KsRoundsRow {
  AdwExpanderRow parent_instance;

  KsFormRow *repeat;
  GtkWidget *swaps_row;
  KsNamedRows *swaps;

  KsDocument *document;
};

G_DEFINE_FINAL_TYPE(KsRoundsRow, ks_rounds_row, ADW_TYPE_EXPANDER_ROW)

/* What each choice stands for: no swap, every other buffer, and a partner that has gone. */
static GPtrArray *
list_partners(KsRoundsRow *self, const char *name, guint *chosen)
{
  const KsBuffer *buffer =
      ks_experiment_find_buffer(ks_document_get_experiment(self->document), name);
  const char *swap = buffer != NULL ? buffer->swap : "";
  GPtrArray *partners = g_ptr_array_new_with_free_func(g_free);

  g_ptr_array_add(partners, g_strdup(""));
  ks_foreach (KsPlanBuffer, other, ks_document_get_plan(self->document)->buffers) {
    if (!g_str_equal(other->name, name))
      g_ptr_array_add(partners, g_strdup(other->name));
  }
  *chosen = partners->len;
  if (!g_ptr_array_find_with_equal_func(partners, swap, g_str_equal, chosen))
    g_ptr_array_add(partners, g_strdup(swap));
  return partners;
}

static void
on_repeat_edited(KsRoundsRow *self)
{
  ks_set_string(&ks_document_get_experiment(self->document)->repeat,
                ks_form_row_get_text(self->repeat));
  ks_document_edited(self->document);
}

static void
on_swap_edited(KsRoundsRow *self, const char *name, KsFormRow *row)
{
  guint before, choice = ks_form_row_get_choice(row);
  g_autoptr(GPtrArray) partners = list_partners(self, name, &before);
  KsBuffer *buffer = ks_experiment_ensure_buffer(ks_document_get_experiment(self->document), name);

  if (choice < partners->len)
    ks_set_string(&buffer->swap, partners->pdata[choice]);
  ks_document_edited(self->document);
}

/* Tells whether the row has a problem. */
static gboolean
show_swap(KsRoundsRow *self, KsFormRow *row, const KsPlan *plan, const KsPlanBuffer *buffer)
{
  guint chosen;
  g_autoptr(GPtrArray) partners = list_partners(self, buffer->name, &chosen);
  g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(0, g_free, TRUE);

  /* The end of a chain has to take what the start lets go. */
  g_ptr_array_add(labels, buffer->takes != NULL && chosen == 0
                              ? g_strdup_printf(_("Reuses %s"), buffer->takes->name)
                              : g_strdup(_("Stays")));
  for (guint i = 1; i < partners->len; i++)
    g_ptr_array_add(labels, g_strdup_printf(_("Takes over from %s"), (char *)partners->pdata[i]));
  ks_form_row_set_choices(row, (const char *const *)labels->pdata);
  ks_form_row_set_choice(row, chosen);
  return ks_form_row_show_problems(row, plan, KS_PLACE_SWAP, 0, buffer->name);
}

static void
show_summary(KsRoundsRow *self, const KsPlan *plan)
{
  g_autofree char *count = ks_format_count(plan->repeat);
  g_autoptr(GString) text = g_string_new(NULL);

  g_string_printf(text, ngettext("%s round", "%s rounds", plan->repeat), count);
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    if (buffer->takes != NULL && buffer->takes->takes != buffer)
      g_string_append_printf(text, " · %s ← %s", buffer->name, buffer->takes->name);
    else if (buffer->takes != NULL && strcmp(buffer->name, buffer->takes->name) < 0)
      g_string_append_printf(text, _(" · %s and %s swap"), buffer->name, buffer->takes->name);
  }

  g_autofree char *markup = g_markup_escape_text(text->str, -1);
  adw_expander_row_set_subtitle(ADW_EXPANDER_ROW(self), markup);
}

void
ks_rounds_row_refresh(KsRoundsRow *self, const KsPlan *plan)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  gboolean has_problem = ks_form_row_show_problems(self->repeat, plan, KS_PLACE_REPEAT, 0, NULL);

  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    g_ptr_array_add(names, buffer->name);
  ks_named_rows_set_names(self->swaps, _("Between rounds"), names);

  gboolean bad_swap = FALSE;
  for (guint i = 0; i < names->len; i++)
    bad_swap |= show_swap(self, ks_named_rows_get(self->swaps, i), plan, plan->buffers->pdata[i]);
  gtk_widget_set_visible(self->swaps_row, names->len > 1 || bad_swap);
  show_summary(self, plan);
  if (has_problem || bad_swap)
    adw_expander_row_set_expanded(ADW_EXPANDER_ROW(self), TRUE);
}

void
ks_rounds_row_load(KsRoundsRow *self, KsDocument *document)
{
  g_set_object(&self->document, document);
  ks_form_row_set_text(self->repeat, ks_document_get_experiment(document)->repeat);
}

static void
ks_rounds_row_finalize(GObject *object)
{
  KsRoundsRow *self = KS_ROUNDS_ROW(object);

  g_clear_object(&self->document);
  G_OBJECT_CLASS(ks_rounds_row_parent_class)->finalize(object);
}

static void
ks_rounds_row_class_init(KsRoundsRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_rounds_row_finalize;
  g_type_ensure(KS_TYPE_FORM_ROW);
  g_type_ensure(KS_TYPE_NAMED_ROWS);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/kernel/ks-rounds-row.ui");
  gtk_widget_class_bind_template_child(widget_class, KsRoundsRow, repeat);
  gtk_widget_class_bind_template_child(widget_class, KsRoundsRow, swaps_row);
  gtk_widget_class_bind_template_child(widget_class, KsRoundsRow, swaps);
  gtk_widget_class_bind_template_callback(widget_class, on_repeat_edited);
  gtk_widget_class_bind_template_callback(widget_class, on_swap_edited);
}

static void
ks_rounds_row_init(KsRoundsRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
