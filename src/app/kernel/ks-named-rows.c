#include "app/kernel/ks-named-rows.h"

struct _KsNamedRows {
  GtkBox parent_instance;

  GPtrArray *names, *rows;
};

static guint edited_signal;

G_DEFINE_FINAL_TYPE(KsNamedRows, ks_named_rows, GTK_TYPE_BOX)

static void
on_edited(KsNamedRows *self, KsFormRow *row)
{
  guint index = 0;

  if (g_ptr_array_find(self->rows, row, &index))
    g_signal_emit(self, edited_signal, 0, self->names->pdata[index], row);
}

void
ks_named_rows_set_names(KsNamedRows *self, const char *context, GPtrArray *names)
{
  guint kept = 0;

  while (kept < MIN(names->len, self->names->len) &&
         g_str_equal(names->pdata[kept], self->names->pdata[kept]))
    kept++;
  g_ptr_array_set_size(self->names, (int)kept);
  while (self->rows->len > kept)
    gtk_box_remove(GTK_BOX(self), g_ptr_array_steal_index(self->rows, kept));

  for (guint i = kept; i < names->len; i++) {
    KsFormRow *row = ks_form_row_new(names->pdata[i]);

    ks_form_row_set_context(row, context);
    g_signal_connect_swapped(row, "edited", G_CALLBACK(on_edited), self);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(row));
    g_ptr_array_add(self->rows, row);
    g_ptr_array_add(self->names, g_strdup(names->pdata[i]));
  }
}

KsFormRow *
ks_named_rows_get(KsNamedRows *self, guint index)
{
  return self->rows->pdata[index];
}

static void
ks_named_rows_finalize(GObject *object)
{
  g_ptr_array_unref(KS_NAMED_ROWS(object)->names);
  g_ptr_array_unref(KS_NAMED_ROWS(object)->rows);
  G_OBJECT_CLASS(ks_named_rows_parent_class)->finalize(object);
}

static void
ks_named_rows_class_init(KsNamedRowsClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_named_rows_finalize;
  edited_signal = g_signal_new("edited", KS_TYPE_NAMED_ROWS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 2, G_TYPE_STRING, KS_TYPE_FORM_ROW);
}

static void
ks_named_rows_init(KsNamedRows *self)
{
  gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
  self->names = g_ptr_array_new_with_free_func(g_free);
  self->rows = g_ptr_array_new();
}
