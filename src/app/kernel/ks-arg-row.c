#include "app/kernel/ks-arg-row.h"

typedef KsArgPlace KsArgRowPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(KsArgRow, ks_arg_row, GTK_TYPE_LIST_BOX_ROW)

static const char *
buffer_name_of(const KsPlanArg *arg)
{
  return arg->buffer != NULL ? arg->buffer->name : NULL;
}

KsArgRow *
ks_arg_row_new(GType type, KsDocument *document, guint step, const KsPlanArg *arg)
{
  KsArgRow *self = g_object_new(type, "activatable", FALSE, "focusable", FALSE, NULL);
  KsArgPlace *place = ks_arg_row_get_instance_private(self);

  place->document = g_object_ref(document);
  place->step = step;
  place->name = g_strdup(arg->param->name);
  place->buffer_name = g_strdup(buffer_name_of(arg));
  KS_ARG_ROW_GET_CLASS(self)->load(self);
  return self;
}

const KsArgPlace *
ks_arg_row_get_place(gpointer self)
{
  return ks_arg_row_get_instance_private(KS_ARG_ROW(self));
}

gboolean
ks_arg_row_fits(KsArgRow *self, GType type, const KsPlanArg *arg)
{
  const KsArgPlace *place = ks_arg_row_get_place(self);

  return G_OBJECT_TYPE(self) == type && g_str_equal(place->name, arg->param->name) &&
         g_strcmp0(place->buffer_name, buffer_name_of(arg)) == 0;
}

void
ks_arg_row_refresh(KsArgRow *self, const KsPlan *plan, const KsPlanArg *arg)
{
  KS_ARG_ROW_GET_CLASS(self)->refresh(self, plan, arg);
}

static void
ks_arg_row_finalize(GObject *object)
{
  KsArgPlace *place = ks_arg_row_get_instance_private(KS_ARG_ROW(object));

  g_clear_object(&place->document);
  g_free(place->name);
  g_free(place->buffer_name);
  G_OBJECT_CLASS(ks_arg_row_parent_class)->finalize(object);
}

static void
ks_arg_row_class_init(KsArgRowClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_arg_row_finalize;
}

static void
ks_arg_row_init(KsArgRow *self)
{
}
