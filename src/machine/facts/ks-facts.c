#include "machine/facts/ks-facts.h"

#include "machine/facts/ks-snapshot.h"
#include "machine/system/ks-system.h"

#define WATCHDOG_DEFAULT_SECONDS 2

static const char *const state_keys[] = {
    [KS_STATE_FAILED] = "failed",   [KS_STATE_PENDING] = "pending",
    [KS_STATE_OK] = "ok",           [KS_STATE_MISSING] = "missing",
    [KS_STATE_CRASHED] = "crashed", [KS_STATE_TIMED_OUT] = "timed-out",
};

const char *
ks_state_key(KsState state)
{
  return state_keys[state];
}

KsState
ks_facts_get_state(const json_t *part)
{
  for (gsize i = 0; i < G_N_ELEMENTS(state_keys); i++) {
    if (g_str_equal(ks_json_get_text(part, "state"), state_keys[i]))
      return (KsState)i;
  }
  return KS_STATE_FAILED;
}

gboolean
ks_facts_are_of_windows(const json_t *facts)
{
  return g_str_equal(ks_json_get_text(json_object_get(facts, "system"), "os"), "windows");
}

double
ks_facts_get_watchdog(const json_t *facts)
{
  const json_t *watchdog = json_object_get(json_object_get(facts, "system"), "watchdog");
  const json_t *level = json_object_get(watchdog, "level");
  gint64 delay = ks_json_get_int(watchdog, "delay");

  if (!ks_facts_are_of_windows(facts) || (json_is_integer(level) && json_integer_value(level) == 0))
    return 0;
  return delay > 0 ? (double)delay : WATCHDOG_DEFAULT_SECONDS;
}

gboolean
ks_facts_awaits_drivers(const json_t *facts)
{
  const json_t *driver;
  size_t i;

  json_array_foreach (json_object_get(facts, "drivers"), i, driver) {
    if (ks_facts_get_state(driver) == KS_STATE_PENDING)
      return TRUE;
  }
  return ks_facts_get_state(json_object_get(facts, "loader")) == KS_STATE_PENDING;
}

const json_t *
ks_facts_find_original(const json_t *facts, const json_t *driver)
{
  const json_t *other;
  size_t i;

  json_array_foreach (json_object_get(facts, "drivers"), i, other) {
    if (json_equal(json_object_get(other, "path"), json_object_get(driver, "path")))
      return other;
  }
  return driver;
}

static gboolean
is_pocl(const json_t *platform)
{
  return g_str_equal(ks_json_get_text(platform, "CL_PLATFORM_NAME"), KS_POCL_PLATFORM);
}

/* Drops what `pattern` matches, and the spaces that this leaves. */
static char *
without(const char *pattern, const char *text)
{
  g_auto(GStrv) pieces = g_regex_split_simple(pattern, text, 0, 0);
  g_autofree char *rest = g_strjoinv("", pieces);
  g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(rest), 0, 0);

  return g_strjoinv(" ", words);
}

#define TRADEMARKS "\\((?:R|TM|tm)\\)"

char *
ks_name_tidy(const char *name)
{
  return without(TRADEMARKS, name);
}

char *
ks_platform_dup_runtime(const json_t *platform)
{
  const char *name = ks_json_get_text(platform, "CL_PLATFORM_NAME");

  if (g_str_equal(name, "AMD Accelerated Parallel Processing"))
    return g_strdup("AMD OpenCL");
  if (!is_pocl(platform))
    return ks_name_tidy(name);

  /* Its speed changes much between releases, so results name the release. */
  g_auto(GStrv) parts = g_regex_split_simple(
      "pocl (\\d+\\.\\d+)", ks_json_get_text(platform, "CL_PLATFORM_VERSION"), G_REGEX_CASELESS, 0);
  return g_strjoin(" ", "PoCL", g_strv_length(parts) > 1 ? parts[1] : NULL, NULL);
}

static char *
dup_device_name(const json_t *properties, gboolean is_pocl_cpu)
{
  /* AMD's own name for a card is a code such as "gfx1030". */
  const char *board = ks_json_get_text(properties, "CL_DEVICE_BOARD_NAME_AMD");
  const char *name = *board != '\0' ? board : ks_json_get_text(properties, "CL_DEVICE_NAME");

  /* PoCL puts its back end and target first: "cpu-skylake-avx512-AMD EPYC". */
  return without(is_pocl_cpu ? "^(?:[a-z0-9_]+-)+(?=.)|" TRADEMARKS : TRADEMARKS, name);
}

static KsDeviceKind
get_kind(const json_t *properties)
{
  const char *type = ks_json_get_text(properties, "CL_DEVICE_TYPE");

  return strstr(type, "_CPU") != NULL   ? KS_DEVICE_CPU
         : strstr(type, "_GPU") != NULL ? KS_DEVICE_GPU
                                        : KS_DEVICE_OTHER;
}

GStrv
ks_driver_dup_environment(const json_t *driver)
{
  g_auto(GStrv) isolation = ks_system_isolate_driver(ks_json_get_text(driver, "library"));
  g_auto(GStrv) changes = ks_json_dup_strv(driver, "environment");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  g_strv_builder_addv(builder, (const char **)isolation);
  g_strv_builder_addv(builder, (const char **)changes);
  return g_strv_builder_end(builder);
}

const json_t *
ks_driver_find_test(const json_t *driver, gint64 platform, gint64 device)
{
  const json_t *test;
  size_t i;

  json_array_foreach (json_object_get(driver, "tests"), i, test) {
    if (ks_json_get_int(test, "platform") == platform && ks_json_get_int(test, "device") == device)
      return test;
  }
  return NULL;
}

static KsDevice *
make_device(const KsDriverDevice *offer)
{
  const json_t *properties = offer->properties;
  const json_t *extents = json_object_get(properties, "CL_DEVICE_MAX_WORK_ITEM_SIZES");
  KsDevice *device = ks_device_new();

  device->kind = get_kind(properties);
  device->route =
      is_pocl(offer->platform) && device->kind == KS_DEVICE_CPU ? KS_ROUTE_SCALAR : KS_ROUTE_DRIVER;
  device->platform = ks_json_dup_text(offer->platform, "CL_PLATFORM_NAME");
  device->name = dup_device_name(properties, device->route == KS_ROUTE_SCALAR);
  device->runtime = ks_platform_dup_runtime(offer->platform);
  device->driver_version = g_strdup(ks_json_get_text(properties, "CL_DRIVER_VERSION"));
  device->environment = ks_driver_dup_environment(offer->driver);
  device->cl_name = g_strdup(ks_json_get_text(properties, "CL_DEVICE_NAME"));
  device->compute_units = ks_json_get_int(properties, "CL_DEVICE_MAX_COMPUTE_UNITS");
  device->memory = ks_json_get_int(properties, "CL_DEVICE_GLOBAL_MEM_SIZE");
  device->max_allocation = ks_json_get_int(properties, "CL_DEVICE_MAX_MEM_ALLOC_SIZE");
  device->local_memory = ks_json_get_int(properties, "CL_DEVICE_LOCAL_MEM_SIZE");
  device->max_group_size = ks_json_get_int(properties, "CL_DEVICE_MAX_WORK_GROUP_SIZE");
  for (gsize i = 0; i < G_N_ELEMENTS(device->max_group_extent); i++)
    device->max_group_extent[i] = MAX(json_integer_value(json_array_get(extents, i)), 1);
  device->understates_group_size = g_strcmp0(device->platform, "NVIDIA CUDA") == 0;
  device->has_fp64 =
      strstr(ks_json_get_text(properties, "CL_DEVICE_EXTENSIONS"), "cl_khr_fp64") != NULL;
  device->has_images = ks_json_get_bool(properties, "CL_DEVICE_IMAGE_SUPPORT");
  device->shares_host_memory = ks_json_get_bool(properties, "CL_DEVICE_HOST_UNIFIED_MEMORY");
  return device;
}

static gboolean
is_id_taken(GPtrArray *offers, const char *id)
{
  ks_foreach (KsDriverDevice, offer, offers) {
    if (g_str_equal(offer->device->id, id))
      return TRUE;
  }
  return FALSE;
}

/* Holds no version, so that the choice of a device survives an upgrade of its driver. */
static char *
make_id(const KsDriverDevice *offer, GPtrArray *earlier)
{
  const char *place = offer->uuid != NULL ? offer->uuid : offer->address;
  gboolean by_name = place == NULL || offer->device->kind == KS_DEVICE_CPU;
  g_autofree char *stem = g_strconcat(is_pocl(offer->platform) ? "PoCL" : offer->device->runtime,
                                      "/", by_name ? offer->device->name : place, NULL);
  char *id = g_strdup(stem);

  for (guint n = 2; is_id_taken(earlier, id); n++) {
    g_free(id);
    id = g_strdup_printf("%s/%u", stem, n);
  }
  return id;
}

static void
offer_free(gpointer data)
{
  KsDriverDevice *offer = data;

  ks_device_unref(offer->device);
  g_free(offer->address);
  g_free(offer->uuid);
  g_free(offer);
}

static void
add_offers(GPtrArray *offers, const json_t *driver, const json_t *platform, guint platform_index)
{
  const json_t *properties;
  size_t i;

  json_array_foreach (json_object_get(platform, "devices"), i, properties) {
    KsDriverDevice *offer = g_new0(KsDriverDevice, 1);

    offer->driver = driver;
    offer->platform = json_object_get(platform, "properties");
    offer->properties = properties;
    offer->test = ks_driver_find_test(driver, platform_index, (gint64)i);
    offer->is_usable = ks_json_get_bool(properties, "CL_DEVICE_AVAILABLE") &&
                       ks_json_get_bool(properties, "CL_DEVICE_COMPILER_AVAILABLE");
    offer->uuid = ks_json_dup_text(properties, "CL_DEVICE_UUID_KHR");
    offer->address = ks_json_dup_text(properties, "CL_DEVICE_PCI_BUS_INFO_KHR");
    if (offer->address == NULL)
      offer->address = ks_json_dup_text(properties, "CL_DEVICE_TOPOLOGY_AMD");
    offer->device = make_device(offer);
    offer->device->platform_index = platform_index;
    offer->device->device_index = i;
    offer->device->id = make_id(offer, offers);
    g_ptr_array_add(offers, offer);
  }
}

GPtrArray *
ks_driver_list_devices(const json_t *driver)
{
  GPtrArray *offers = g_ptr_array_new_with_free_func(offer_free);
  const json_t *platform;
  size_t i;

  json_array_foreach (json_object_get(driver, "platforms"), i, platform)
    add_offers(offers, driver, platform, i);
  return offers;
}

GPtrArray *
ks_facts_list_driver_devices(const json_t *facts)
{
  GPtrArray *offers = g_ptr_array_new_with_free_func(offer_free);
  const json_t *driver, *platform;
  size_t i, j;

  json_array_foreach (json_object_get(facts, "drivers"), i, driver) {
    if (ks_facts_find_original(facts, driver) != driver)
      continue;
    json_array_foreach (json_object_get(driver, "platforms"), j, platform)
      add_offers(offers, driver, platform, j);
  }

  /* NVIDIA's driver says when a card is exempt, as in TCC mode. */
  ks_foreach (KsDriverDevice, offer, offers) {
    if (offer->device->kind == KS_DEVICE_GPU &&
        !json_is_false(json_object_get(offer->properties, "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV")))
      offer->device->watchdog = ks_facts_get_watchdog(facts);
  }
  return offers;
}

char *
ks_driver_dup_label(const json_t *driver)
{
  const char *source = ks_json_get_text(driver, "source");
  const char *path =
      g_str_has_suffix(source, ".icd") ? source : ks_json_get_text(driver, "library");
  const char *backslash = strrchr(path, '\\'); /* a Windows snapshot may be opened on Linux */

  return g_path_get_basename(backslash != NULL ? backslash + 1 : path);
}

static gboolean
offers_a_device(const json_t *driver)
{
  const json_t *platform;
  size_t i;

  json_array_foreach (json_object_get(driver, "platforms"), i, platform) {
    if (json_array_size(json_object_get(platform, "devices")) > 0)
      return TRUE;
  }
  return FALSE;
}

/* Why a driver gave no device, and what to do. NULL if it gave one, or has yet to answer. */
static char *
explain_driver(const json_t *driver)
{
  g_autofree char *label = ks_driver_dup_label(driver);
  const char *source = ks_json_get_text(driver, "source");
  const char *detail = ks_json_get_text(driver, "detail");

  if (*ks_json_get_text(driver, "library") == '\0')
    return g_strdup_printf(_("%s is empty or cannot be read, so it names no driver. Install that "
                             "driver again, or remove the file."),
                           source);

  switch (ks_facts_get_state(driver)) {
  case KS_STATE_PENDING:
    return NULL;
  case KS_STATE_OK:
    if (offers_a_device(driver))
      return NULL;
    return g_strdup_printf(_("The driver %s loads but offers no device. If this computer has "
                             "hardware for it, check that hardware’s kernel driver."),
                           label);
  case KS_STATE_MISSING:
    return g_strdup_printf(_("The driver %s does not load (%s). Install it again, or remove its "
                             "registration, %s."),
                           label, detail, source);
  case KS_STATE_CRASHED:
    return g_strdup_printf(_("The driver %s crashed while starting (%s). Update it, or remove its "
                             "registration, %s."),
                           label, detail, source);
  case KS_STATE_TIMED_OUT:
    return g_strdup_printf(_("The driver %s hung while starting. %s Restart the computer; if it "
                             "hangs again, update it or remove its registration, %s."),
                           label, detail, source);
  default:
    return g_strdup_printf(_("The driver %s could not be checked. %s"), label, detail);
  }
}

/* The same for the loader, which must also have found a driver. */
static char *
explain_loader(const json_t *facts)
{
  const json_t *loader = json_object_get(facts, "loader");
  const char *detail = ks_json_get_text(loader, "detail");

  switch (ks_facts_get_state(loader)) {
  case KS_STATE_PENDING:
    return NULL;
  case KS_STATE_OK:
    if (json_array_size(json_object_get(facts, "drivers")) > 0)
      return NULL;
    if (ks_facts_are_of_windows(facts))
      return g_strdup(_("No OpenCL driver is registered. Install your GPU’s driver, or Intel’s CPU "
                        "Runtime for OpenCL to run kernels on the CPU."));
    return g_strdup_printf(_("No OpenCL driver is registered in %s. Install your GPU’s driver, or "
                             "PoCL to run kernels on the CPU: on Debian and Ubuntu the package is "
                             "pocl-opencl-icd."),
                           ks_json_get_text(loader, "searched"));
  case KS_STATE_CRASHED:
    return g_strdup_printf(_("The OpenCL loader crashed (%s). Install it again."), detail);
  case KS_STATE_TIMED_OUT:
    return g_strdup_printf(_("The OpenCL loader hung. %s Install it again."), detail);
  default:
    return g_strdup(detail);
  }
}

static void
explain_no_device(const json_t *facts, GError **error)
{
  g_autofree char *loader_problem = explain_loader(facts);
  gboolean no_loader = ks_facts_get_state(json_object_get(facts, "loader")) == KS_STATE_MISSING;
  g_autoptr(GString) text = g_string_new(loader_problem);
  const json_t *driver;
  size_t i;

  if (loader_problem == NULL)
    g_string_append(text, _("No OpenCL driver offers a device that can build and run kernels."));
  json_array_foreach (json_object_get(facts, "drivers"), i, driver) {
    g_autofree char *problem = explain_driver(driver);

    if (problem != NULL)
      g_string_append_printf(text, "\n%s", problem);
  }
  g_set_error_literal(error, KS_ERROR, no_loader ? KS_ERROR_NO_LOADER : KS_ERROR_NO_DEVICE,
                      text->str);
}

KsDevice *
ks_facts_widen_device(const json_t *facts, KsDevice *device)
{
  const json_t *widener = json_object_get(facts, "widener");

  return device->route == KS_ROUTE_SCALAR && *ks_json_get_text(widener, "clang") != '\0'
             ? ks_device_new_widened(device, ks_json_get_text(widener, "vector_unit"))
             : NULL;
}

GPtrArray *
ks_facts_list_devices(const json_t *facts, GError **error)
{
  if (ks_facts_is_snapshot(facts))
    return ks_fail_null(error, KS_ERROR_NO_DEVICE,
                        _("The devices in a snapshot cannot run kernels. Scan this computer."));

  g_autoptr(GPtrArray) offers = ks_facts_list_driver_devices(facts);
  g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)ks_device_unref);

  ks_foreach (KsDriverDevice, offer, offers) {
    KsDevice *widened = offer->is_usable ? ks_facts_widen_device(facts, offer->device) : NULL;

    if (offer->is_usable)
      g_ptr_array_add(devices, ks_device_ref(offer->device));
    if (widened != NULL)
      g_ptr_array_add(devices, widened);
  }
  if (devices->len > 0)
    return g_steal_pointer(&devices);
  explain_no_device(facts, error);
  return NULL;
}
