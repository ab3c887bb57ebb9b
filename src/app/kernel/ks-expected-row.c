#include "app/kernel/ks-expected-row.h"

#include "app/kernel/ks-data-chooser.h"
#include "app/kernel/ks-named-rows.h"

struct _KsExpectedRow {
  AdwExpanderRow parent_instance;

  KsNamedRows *rows;

  KsDocument *document;
};

enum {
  CHOICE_CPU,
  CHOICE_CHOOSE,
  CHOICE_FILE,
};

G_DEFINE_FINAL_TYPE(KsExpectedRow, ks_expected_row, ADW_TYPE_EXPANDER_ROW)

static const char *
get_path(KsExpectedRow *self, const char *name)
{
  const KsBuffer *buffer =
      ks_experiment_find_buffer(ks_document_get_experiment(self->document), name);

  return buffer != NULL ? buffer->reference : "";
}

static void
set_path(KsExpectedRow *self, const char *name, const char *path)
{
  KsExperiment *experiment = ks_document_get_experiment(self->document);

  ks_set_string(&ks_experiment_ensure_buffer(experiment, name)->reference, path);
  ks_document_files_edited(self->document);
}

static void
on_file_chosen(GObject *object, GAsyncResult *result, gpointer data)
{
  g_autofree char *name = data, *path = ks_choose_file_finish(result);

  if (path != NULL)
    set_path(KS_EXPECTED_ROW(object), name, path);
}

static void
on_edited(KsExpectedRow *self, const char *name, KsFormRow *row)
{
  g_autofree char *title = g_strdup_printf(_("Choose the Expected Values of “%s”"), name);
  const char *path = get_path(self, name);

  if (ks_form_row_get_choice(row) == CHOICE_CPU) {
    set_path(self, name, "");
  } else if (ks_form_row_get_choice(row) == CHOICE_CHOOSE) {
    ks_choose_data(GTK_WIDGET(self), KS_FILE_OPEN, title, path, on_file_chosen, g_strdup(name));
    ks_document_edited(self->document); /* puts the list back, in case no file is chosen */
  }
}

void
ks_expected_row_refresh(KsExpectedRow *self, KsDocument *document)
{
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  guint n_files = 0;

  g_set_object(&self->document, document);
  ks_foreach (KsPlanBuffer, buffer, ks_document_get_plan(document)->buffers) {
    if (*get_path(self, buffer->name) != '\0' ||
        (!buffer->read_only && buffer->role != KS_ROLE_INPUT && buffer->role != KS_ROLE_SCRATCH))
      g_ptr_array_add(names, buffer->name);
  }
  ks_named_rows_set_names(self->rows, _("Expected"), names);

  for (guint i = 0; i < names->len; i++) {
    const char *path = get_path(self, names->pdata[i]);
    g_autofree char *file = *path != '\0' ? g_filename_display_basename(path) : NULL;
    KsFormRow *row = ks_named_rows_get(self->rows, i);

    /* The name goes under the title, where it can wrap. */
    ks_form_row_set_choices(row, (const char *[]){_("The CPU’s result"), _("Choose File…"),
                                                  file != NULL ? _("This file") : NULL, NULL});
    ks_form_row_set_choice(row, file != NULL ? CHOICE_FILE : CHOICE_CPU);
    ks_form_row_set_detail(row, file);
    n_files += file != NULL;
  }

  g_autofree char *summary = g_strdup_printf(ngettext("%u file", "%u files", n_files), n_files);
  adw_expander_row_set_subtitle(ADW_EXPANDER_ROW(self),
                                n_files > 0 ? summary : _("The CPU’s result"));
  gtk_widget_set_visible(GTK_WIDGET(self), names->len > 0);
}

static void
ks_expected_row_finalize(GObject *object)
{
  KsExpectedRow *self = KS_EXPECTED_ROW(object);

  g_clear_object(&self->document);
  G_OBJECT_CLASS(ks_expected_row_parent_class)->finalize(object);
}

static void
ks_expected_row_class_init(KsExpectedRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = ks_expected_row_finalize;
  g_type_ensure(KS_TYPE_FORM_ROW);
  g_type_ensure(KS_TYPE_NAMED_ROWS);
  gtk_widget_class_set_template_from_resource(
      widget_class, "/org/kernelscope/Kernelscope/kernel/ks-expected-row.ui");
  gtk_widget_class_bind_template_child(widget_class, KsExpectedRow, rows);
  gtk_widget_class_bind_template_callback(widget_class, on_edited);
}

static void
ks_expected_row_init(KsExpectedRow *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
