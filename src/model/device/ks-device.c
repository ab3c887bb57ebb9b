#include "model/device/ks-device.h"

#include "base/ks-platform.h"
#include "ipc/remote/ks-computers.h"

KsDevice *
ks_device_new(void)
{
  return g_atomic_rc_box_new0(KsDevice);
}

KsDevice *
ks_device_copy(const KsDevice *device)
{
  KsDevice *copy = ks_device_new();

  *copy = *device;
  copy->id = g_strdup(device->id);
  copy->name = g_strdup(device->name);
  copy->runtime = g_strdup(device->runtime);
  copy->driver_version = g_strdup(device->driver_version);
  copy->environment = g_strdupv(device->environment);
  copy->cl_name = g_strdup(device->cl_name);
  copy->platform = g_strdup(device->platform);
  copy->vector_unit = g_strdup(device->vector_unit);
  copy->cuda = (KsCudaRoute){g_strdup(device->cuda.uuid),     g_strdup(device->cuda.address),
                             g_strdup(device->cuda.nvrtc),    g_strdupv(device->cuda.headers),
                             g_strdup(device->cuda.obstacle), device->cuda.shared_memory};
  ks_device_set_host(copy, &device->host);
  copy->opencl_obstacle = g_strdup(device->opencl_obstacle);
  copy->as_written = device->as_written != NULL ? ks_device_ref(device->as_written) : NULL;
  return copy;
}

KsDevice *
ks_device_new_widened(KsDevice *as_written, const char *vector_unit)
{
  KsDevice *device = ks_device_copy(as_written);

  g_free(device->id);
  g_free(device->runtime);
  device->id = g_strconcat(as_written->id, "/vectorised", NULL);
  /* Translators: %s is an OpenCL runtime, such as "PoCL 3.1". */
  device->runtime = g_strdup_printf(_("%s, vectorised"), as_written->runtime);
  device->route = KS_ROUTE_WIDENED;
  device->vector_unit = g_strdup(vector_unit);
  device->as_written = ks_device_ref(as_written);
  return device;
}

KsDevice *
ks_device_ref(KsDevice *device)
{
  return g_atomic_rc_box_acquire(device);
}

static void
device_clear(gpointer data)
{
  KsDevice *device = data;

  g_free(device->id);
  g_free(device->name);
  g_free(device->runtime);
  g_free(device->driver_version);
  g_strfreev(device->environment);
  g_free(device->cl_name);
  g_free(device->platform);
  g_free(device->vector_unit);
  g_free(device->cuda.uuid);
  g_free(device->cuda.address);
  g_free(device->cuda.nvrtc);
  g_strfreev(device->cuda.headers);
  g_free(device->cuda.obstacle);
  g_free(device->opencl_obstacle);
  g_free(device->host.name);
  g_free(device->host.vector_unit);
  g_clear_pointer(&device->as_written, ks_device_unref);
}

void
ks_device_unref(KsDevice *device)
{
  g_atomic_rc_box_release_full(device, device_clear);
}

gboolean
ks_device_check_language(const KsDevice *device, KsLanguage language, GError **error)
{
  const char *obstacle =
      language == KS_LANGUAGE_CUDA ? device->cuda.obstacle : device->opencl_obstacle;

  if (obstacle != NULL)
    return ks_fail(error, KS_ERROR_NO_DEVICE, "%s", obstacle);
  return language != KS_LANGUAGE_CUDA || device->kind == KS_DEVICE_CPU ||
         device->cuda.nvrtc != NULL ||
         ks_fail(error, KS_ERROR_NO_DEVICE,
                 _("%s cannot run CUDA: among GPUs, only NVIDIA’s can. The CPU can too."),
                 device->name);
}

KsDevice *
ks_device_copy_for(const KsDevice *device, KsLanguage language)
{
  static const gsize block[3] = {1024, 1024, 64};
  KsDevice *copy = ks_device_copy(device);

  if (language != KS_LANGUAGE_CUDA)
    return copy;
  copy->max_group_size = block[0];
  memcpy(copy->max_group_extent, block, sizeof block);
  copy->understates_group_size = FALSE;
  copy->local_memory = MAX(device->local_memory, device->cuda.shared_memory);
  if (device->kind != KS_DEVICE_CPU)
    copy->max_allocation = device->memory;
  return copy;
}

gsize
ks_device_get_group_limit(const KsDevice *device)
{
  return (gsize)1 << (g_bit_storage(MIN(device->max_group_size, device->max_group_extent[0])) - 1);
}

const char *
ks_device_kind_key(KsDeviceKind kind)
{
  return kind == KS_DEVICE_GPU ? "gpu" : kind == KS_DEVICE_CPU ? "cpu" : "other";
}

json_t *
ks_device_to_json(const KsDevice *device)
{
  return json_pack(
      "{so ss so so si sb sb so so}", "name", ks_json_text(device->name), "kind",
      ks_device_kind_key(device->kind), "runtime", ks_json_text(device->runtime), "driver_version",
      ks_json_text(device->driver_version), "compute_units", (int)device->compute_units, "native",
      device->route == KS_ROUTE_NATIVE, "vectorised", device->route == KS_ROUTE_WIDENED,
      "vector_unit", ks_json_text(device->vector_unit), "host",
      ks_json_text(device->host.name != NULL ? ks_computer_name_shorten(device->host.name) : NULL));
}

json_t *
ks_device_address(const KsDevice *device)
{
  const KsCudaRoute *cuda = &device->cuda;
  json_t *address = json_pack("{si si so}", "platform", (int)device->platform_index, "device",
                              (int)device->device_index, "name", ks_json_text(device->cl_name));
  json_t *headers = json_array();

  for (char **folder = cuda->headers; folder != NULL && *folder != NULL; folder++)
    json_array_append_new(headers, json_pack("{so}", "path", ks_json_path(*folder)));
  json_object_set_new(address, "cuda",
                      json_pack("{so so so so}", "uuid", ks_json_text(cuda->uuid), "address",
                                ks_json_text(cuda->address), "nvrtc",
                                ks_json_path(cuda->nvrtc != NULL ? cuda->nvrtc : ""), "headers",
                                headers));
  return address;
}

/* Compute units mean different things to different makers, so a card's own memory comes first. */
static gboolean
is_better(const KsDevice *a, const KsDevice *b)
{
  static const int speed[KS_ROUTE_NATIVE + 1] = {[KS_ROUTE_DRIVER] = 1, [KS_ROUTE_WIDENED] = 2};

  if (a->kind != b->kind)
    return a->kind < b->kind;
  if (a->kind == KS_DEVICE_CPU)
    return speed[a->route] > speed[b->route];
  if (a->shares_host_memory != b->shares_host_memory)
    return b->shares_host_memory;
  return a->memory > b->memory;
}

KsDevice *
ks_devices_best(GPtrArray *devices, KsLanguage language)
{
  KsDevice *best = NULL;

  ks_foreach (KsDevice, device, devices) {
    if (ks_device_check_language(device, language, NULL) &&
        (best == NULL || is_better(device, best)))
      best = device;
  }
  return best;
}

/* The best that cannot run it. A card of NVIDIA's comes first, as its obstacle can be removed. */
static const KsDevice *
find_unable(GPtrArray *devices, KsLanguage language)
{
  const KsDevice *best = NULL;

  ks_foreach (KsDevice, device, devices) {
    gboolean can_be_helped = device->cuda.obstacle != NULL;

    if (!ks_device_check_language(device, language, NULL) &&
        (best == NULL || (can_be_helped == (best->cuda.obstacle != NULL) ? is_better(device, best)
                                                                         : can_be_helped)))
      best = device;
  }
  return best;
}

static KsDevice *
choose(GPtrArray *devices, KsLanguage language, GError **error)
{
  KsDevice *best = ks_devices_best(devices, language);
  const KsDevice *unable = find_unable(devices, language);

  if (best == NULL && unable != NULL)
    ks_device_check_language(unable, language, error);
  return best;
}

char *
ks_devices_explain_passed_over(GPtrArray *devices, const KsDevice *chosen, KsLanguage language)
{
  g_autoptr(GPtrArray) better = g_ptr_array_new();
  g_autoptr(GError) reason = NULL;

  ks_foreach (KsDevice, device, devices) {
    if (device->kind == KS_DEVICE_GPU && is_better(device, chosen))
      g_ptr_array_add(better, device);
  }

  const KsDevice *unable = find_unable(better, language);
  if (unable == NULL || ks_device_check_language(unable, language, &reason))
    return NULL;
  /* Translators: two devices, and then sentences on why the second cannot run the kernel. */
  return g_strdup_printf(_("Using %s instead of %s. %s"), chosen->name, unable->name,
                         reason->message);
}

KsDevice *
ks_devices_find(GPtrArray *devices, const char *text, KsLanguage language, GError **error)
{
  if (text == NULL && devices->len == 0)
    return ks_fail_null(error, KS_ERROR_NO_DEVICE, _("No device can run kernels."));
  if (text == NULL)
    return choose(devices, language, error);

  g_autoptr(GPtrArray) of_kind = g_ptr_array_new();
  g_autoptr(GPtrArray) named = g_ptr_array_new();
  g_autoptr(GString) choices = g_string_new(NULL);
  g_autofree char *wanted = g_ascii_strdown(text, -1);

  ks_foreach (KsDevice, device, devices) {
    g_autofree char *label = g_strdup_printf("%s (%s)", device->name, device->runtime);
    g_autofree char *names = g_strjoin("\n", label, device->cl_name, device->platform, NULL);
    g_autofree char *lower = g_ascii_strdown(names, -1);

    if (g_strcmp0(device->id, text) == 0)
      return ks_device_check_language(device, language, error) ? device : NULL;
    if (g_str_equal(wanted, ks_device_kind_key(device->kind)))
      g_ptr_array_add(of_kind, device);
    if (device->route == KS_ROUTE_WIDENED ? g_str_has_prefix(wanted, "vectori")
                                          : strstr(lower, wanted) != NULL)
      g_ptr_array_add(named, device);
    g_string_append_printf(choices, "%s%s", choices->len > 0 ? ", " : "", label);
  }
  if (of_kind->len + named->len == 0)
    return ks_fail_null(error, KS_ERROR_NO_DEVICE,
                        _("No usable device matches “%s”. Choose one of: %s."), text, choices->str);
  return choose(of_kind->len > 0 ? of_kind : named, language, error);
}

char *
ks_devices_dup_label(GPtrArray *devices, const KsDevice *device)
{
  guint namesakes = 0, twins = 0, place = 0;

  ks_foreach (KsDevice, other, devices) {
    if (!g_str_equal(other->name, device->name) ||
        g_strcmp0(other->host.name, device->host.name) != 0)
      continue;
    namesakes++;
    twins += g_str_equal(other->runtime, device->runtime);
    if (other == device)
      place = twins;
  }

  g_autofree char *name = ks_device_dup_placed(device, device->name);
  if (twins > 1)
    return g_strdup_printf("%s #%u (%s)", name, place, device->runtime);
  if (namesakes > 1)
    return g_strdup_printf("%s (%s)", name, device->runtime);
  return g_steal_pointer(&name);
}

GPtrArray *
ks_devices_list_other_gpus(GPtrArray *devices, const KsDevice *chosen, KsLanguage language)
{
  GPtrArray *others = g_ptr_array_new();

  ks_foreach (KsDevice, device, devices) {
    if (chosen->kind == KS_DEVICE_GPU && device->kind == KS_DEVICE_GPU && device != chosen &&
        ks_device_check_language(device, language, NULL))
      g_ptr_array_add(others, device);
  }
  return others;
}

GPtrArray *
ks_devices_list_at(GPtrArray *devices, const char *host)
{
  GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)ks_device_unref);

  ks_foreach (KsDevice, device, devices) {
    if (g_strcmp0(device->host.name, host) == 0)
      g_ptr_array_add(found, ks_device_ref(device));
  }
  return found;
}

void
ks_device_set_host(KsDevice *device, const KsDeviceHost *host)
{
  device->host = (KsDeviceHost){g_strdup(host->name), host->threads, host->cores_are_shared,
                                g_strdup(host->vector_unit)};
}

char *
ks_device_dup_placed(const KsDevice *device, const char *text)
{
  /* Translators: a device, and the computer that it is in. */
  return device->host.name != NULL ? g_strdup_printf(C_("host", "%s in %s"), text,
                                                     ks_computer_name_shorten(device->host.name))
                                   : g_strdup(text);
}

guint
ks_device_count_threads(const KsDevice *device)
{
  guint usable =
      device->host.name != NULL ? device->host.threads : ks_platform_count_usable_threads();

  return MIN(device->compute_units, usable);
}
