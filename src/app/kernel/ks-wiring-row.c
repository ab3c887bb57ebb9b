#include "app/kernel/ks-wiring-row.h"

#include "app/kernel/ks-named-rows.h"
#include "app/kernel/ks-wiring.h"

struct _KsWiringRow {
  AdwExpanderRow parent_instance;

  KsNamedRows *rows;

  KsDocument *document;
  guint step;
};

G_DEFINE_FINAL_TYPE(KsWiringRow, ks_wiring_row, ADW_TYPE_EXPANDER_ROW)

/* The choices are the plan's buffers, then a new one. */
static void
on_edited(KsWiringRow *self, const char *name, KsFormRow *row)
{
  const KsPlan *plan = ks_document_get_plan(self->document);
  guint choice = ks_form_row_get_choice(row);
  g_autofree char *buffer = choice < plan->buffers->len
                                ? g_strdup(((KsPlanBuffer *)plan->buffers->pdata[choice])->name)
                                : ks_wiring_dup_free_name(plan, name);

  ks_step_set_arg(ks_document_get_experiment(self->document)->steps->pdata[self->step], name,
                  g_str_equal(buffer, name) ? "" : buffer);
  ks_document_edited(self->document);
}

void
ks_wiring_row_refresh(KsWiringRow *self, KsDocument *document, guint step)
{
  const KsPlan *plan = ks_document_get_plan(document);
  g_autoptr(GPtrArray) args = g_ptr_array_new(), names = g_ptr_array_new();
  g_autoptr(GPtrArray) choices = g_ptr_array_new_null_terminated(0, NULL, TRUE);
  g_autofree char *context = g_strdup_printf(_("Buffers of step %u"), step + 1);
  g_autoptr(GString) summary = g_string_new(NULL);
  gboolean matters = plan->steps->len > 1;

  g_set_object(&self->document, document);
  self->step = step;
  ks_foreach (KsPlanBuffer, buffer, plan->buffers)
    g_ptr_array_add(choices, buffer->name);
  g_ptr_array_add(choices, _("A new buffer"));
  ks_foreach (KsPlanArg, arg, ((KsPlanStep *)plan->steps->pdata[step])->args) {
    if (arg->buffer != NULL) {
      g_ptr_array_add(args, arg);
      g_ptr_array_add(names, arg->param->name);
    }
  }
  ks_named_rows_set_names(self->rows, context, names);

  for (guint i = 0; i < args->len; i++) {
    const KsPlanArg *arg = args->pdata[i];
    KsFormRow *row = ks_named_rows_get(self->rows, i);
    guint chosen = 0;

    g_ptr_array_find(plan->buffers, arg->buffer, &chosen);
    ks_form_row_set_choices(row, (const char *const *)choices->pdata);
    ks_form_row_set_choice(row, chosen);
    g_string_append_printf(summary, "%s%s", i > 0 ? ", " : "", arg->param->name);
    if (!g_str_equal(arg->param->name, arg->buffer->name)) {
      g_string_append_printf(summary, " = %s", arg->buffer->name);
      matters = TRUE;
    }
  }

  g_autofree char *markup = g_markup_escape_text(summary->str, -1);
  adw_expander_row_set_subtitle(ADW_EXPANDER_ROW(self), markup);
  gtk_widget_set_visible(GTK_WIDGET(self), matters && args->len > 0);
}

static void
ks_wiring_row_finalize(GObject *object)
{
  KsWiringRow *self = KS_WIRING_ROW(object);

  g_clear_object(&self->document);
  G_OBJECT_CLASS(ks_wiring_row_parent_class)->finalize(object);
}

static void
ks_wiring_row_class_init(KsWiringRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_wiring_row_finalize;
  g_type_ensure(KS_TYPE_FORM_ROW);
  g_type_ensure(KS_TYPE_NAMED_ROWS);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/kernel/ks-wiring-row.ui");
  gtk_widget_class_bind_template_child(widget_class, KsWiringRow, rows);
  gtk_widget_class_bind_template_callback(widget_class, on_edited);
}

static void
ks_wiring_row_init(KsWiringRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
