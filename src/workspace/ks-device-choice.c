#include "workspace/ks-device-choice.h"

struct _KsDeviceChoice {
  GObject parent_instance;

  GSettings *settings;
  GPtrArray *devices;
  char *wanted_id;
  KsLanguage language;
  gboolean takes_stand_in[KS_LANGUAGE_CUDA + 1];
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE(KsDeviceChoice, ks_device_choice, G_TYPE_OBJECT)

gboolean
ks_device_choice_can_run(KsDeviceChoice *self, const KsDevice *device)
{
  return ks_device_check_language(device, self->language, NULL);
}

KsDevice *
ks_device_choice_get_stand_in(KsDeviceChoice *self)
{
  const char *host = NULL;

  /* Work goes to another computer only by the user's choice. */
  ks_foreach (KsDevice, device, self->devices)
    host = g_strcmp0(device->id, self->wanted_id) == 0 ? device->host.name : host;

  g_autoptr(GPtrArray) near = ks_devices_list_at(self->devices, host);
  return ks_devices_best(near, self->language);
}

KsDevice *
ks_device_choice_get_device(KsDeviceChoice *self)
{
  KsDevice *stand_in = ks_device_choice_get_stand_in(self);
  gboolean stands_in = stand_in != NULL && self->takes_stand_in[self->language];

  ks_foreach (KsDevice, device, self->devices) {
    if (g_strcmp0(device->id, self->wanted_id) == 0 &&
        (!stands_in || ks_device_choice_can_run(self, device)))
      return device;
  }
  return stand_in != NULL || self->devices->len == 0 ? stand_in : self->devices->pdata[0];
}

GPtrArray *
ks_device_choice_get_devices(KsDeviceChoice *self)
{
  return self->devices;
}

void
ks_device_choice_set_devices(KsDeviceChoice *self, GPtrArray *devices, gboolean is_scanning)
{
  /* A second scan starts from nothing; the old list serves until it has caught up. */
  if (is_scanning && self->devices->len > 0 && devices->len <= self->devices->len)
    return;

  g_ptr_array_set_size(self->devices, 0);
  ks_foreach (KsDevice, device, devices)
    g_ptr_array_add(self->devices, ks_device_ref(device));
  g_signal_emit(self, changed_signal, 0);
}

void
ks_device_choice_set_language(KsDeviceChoice *self, KsLanguage language)
{
  if (language == self->language)
    return;
  self->language = language;
  g_signal_emit(self, changed_signal, 0);
}

char *
ks_device_choice_dup_advice(KsDeviceChoice *self)
{
  const KsDevice *device = ks_device_choice_get_device(self);
  g_autoptr(GError) reason = NULL;

  if (device == NULL)
    return NULL;
  if (!ks_device_check_language(device, self->language, &reason))
    return g_strdup(reason->message);
  if (self->takes_stand_in[self->language] || g_strcmp0(device->id, self->wanted_id) == 0)
    return NULL;

  g_autoptr(GPtrArray) near = ks_devices_list_at(self->devices, device->host.name);
  return ks_devices_explain_passed_over(near, device, self->language);
}

void
ks_device_choice_accept_stand_in(KsDeviceChoice *self)
{
  self->takes_stand_in[self->language] = TRUE;
  g_signal_emit(self, changed_signal, 0);
}

void
ks_device_choice_choose(KsDeviceChoice *self, const KsDevice *device)
{
  memset(self->takes_stand_in, 0, sizeof self->takes_stand_in);
  ks_set_string(&self->wanted_id, device->id);
  if (self->settings != NULL)
    g_settings_set_string(self->settings, "device", device->id);
  g_signal_emit(self, changed_signal, 0);
}

static void
ks_device_choice_finalize(GObject *object)
{
  KsDeviceChoice *self = KS_DEVICE_CHOICE(object);

  g_clear_object(&self->settings);
  g_ptr_array_unref(self->devices);
  g_free(self->wanted_id);
  G_OBJECT_CLASS(ks_device_choice_parent_class)->finalize(object);
}

static void
ks_device_choice_class_init(KsDeviceChoiceClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = ks_device_choice_finalize;
  changed_signal = g_signal_new("changed", KS_TYPE_DEVICE_CHOICE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void
ks_device_choice_init(KsDeviceChoice *self)
{
  self->devices = g_ptr_array_new_with_free_func((GDestroyNotify)ks_device_unref);
}

KsDeviceChoice *
ks_device_choice_new(GSettings *settings)
{
  KsDeviceChoice *self = g_object_new(KS_TYPE_DEVICE_CHOICE, NULL);

  g_set_object(&self->settings, settings);
  self->wanted_id = settings != NULL ? g_settings_get_string(settings, "device") : NULL;
  return self;
}
