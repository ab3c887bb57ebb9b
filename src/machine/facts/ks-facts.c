#include "machine/facts/ks-facts.h"

#include "machine/facts/ks-cuda-offers.h"
#include "machine/system/ks-system.h"

#define TDR_DEFAULT_SECONDS 2

/* NVIDIA's driver tells whether Linux limits a card's kernels, but not to how long. */
#define NVIDIA_DISPLAY_SECONDS 5

KsState
ks_facts_get_state(const json_t *part)
{
  for (KsState state = 0; state <= KS_STATE_TIMED_OUT; state++) {
    if (g_str_equal(ks_json_get_text(part, "state"), ks_state_key(state)))
      return state;
  }
  return KS_STATE_FAILED;
}

double
ks_machine_get_tdr_delay(const KsMachine *machine)
{
  const KsTdrFacts *tdr = &machine->system.watchdog;

  if (!(machine->is_windows || machine->system.wsl) || tdr->level == 0)
    return 0;
  return tdr->delay > 0 ? (double)tdr->delay : TDR_DEFAULT_SECONDS;
}

double
ks_machine_get_nvidia_limit(const KsMachine *machine)
{
  return machine->is_windows || machine->system.wsl ? ks_machine_get_tdr_delay(machine)
                                                    : NVIDIA_DISPLAY_SECONDS;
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
  /* Another computer says how that is done there. */
  g_auto(GStrv) isolation = json_object_get(driver, "isolation") != NULL
                                ? ks_json_dup_strv(driver, "isolation")
                                : ks_system_isolate_driver(ks_json_get_text(driver, "library"));
  g_auto(GStrv) changes = ks_json_dup_strv(driver, "environment");
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  g_strv_builder_addv(builder, (const char **)isolation);
  g_strv_builder_addv(builder, (const char **)changes);
  return g_strv_builder_end(builder);
}

static const KsTestFacts *
find_test(const KsDriverDevice *offer, gint64 platform, gint64 device)
{
  ks_foreach (KsTestFacts, test, offer->driver->tests) {
    if (test->platform == platform && test->device == device)
      return test;
  }
  return &offer->machine->no_test;
}

static double
find_watchdog(const KsDriverDevice *offer)
{
  const KsMachine *machine = offer->machine;
  const json_t *is_limited = json_object_get(offer->properties, "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV");

  /* NVIDIA's driver says when a card is exempt, as in TCC mode or with no display. */
  if (offer->device->kind != KS_DEVICE_GPU || json_is_false(is_limited))
    return 0;
  if (json_is_true(is_limited))
    return ks_machine_get_nvidia_limit(machine);
  if (machine->is_windows || machine->system.wsl)
    return ks_machine_get_tdr_delay(machine);
  /* ROCm feeds the card past Linux's scheduler, which is what keeps the time. */
  if (offer->driver->make == KS_MAKE_AMD && strstr(offer->driver->library, "orca") == NULL)
    return 0;
  ks_foreach (KsLimitFacts, limit, machine->system.time_limits) {
    if (offer->address != NULL ? g_str_equal(limit->address, offer->address)
                               : limit->vendor_id == offer->vendor_id)
      return (double)MAX(limit->ms, 0) / 1000;
  }
  return 0;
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
  device->environment = ks_driver_dup_environment(offer->driver->json);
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

void
ks_machine_place_device(const KsMachine *machine, KsDevice *device)
{
  const KsHostFacts *host = &machine->host;
  char *id = device->id;

  if (*host->name == '\0')
    return;
  device->id = g_strconcat(host->name, " ", id, NULL);
  g_free(id);
  ks_device_set_host(device,
                     &(KsDeviceHost){(char *)host->name, (guint)CLAMP(host->threads, 1, G_MAXINT16),
                                     host->cores_are_shared, (char *)machine->widener.vector_unit});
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
  ks_machine_unref(offer->machine);
  g_free(offer);
}

static void
add_offers(GPtrArray *offers, const KsMachine *machine, const KsDriverFacts *driver,
           guint platform_index)
{
  const KsPlatformFacts *platform = driver->platforms->pdata[platform_index];
  const json_t *properties;
  size_t i;

  json_array_foreach (platform->devices, i, properties) {
    KsDriverDevice *offer = g_new0(KsDriverDevice, 1);

    offer->machine = ks_machine_ref(machine);
    offer->driver = driver;
    offer->platform = platform->properties;
    offer->properties = properties;
    offer->test = find_test(offer, platform_index, (gint64)i);
    offer->vendor_id = ks_json_get_int(properties, "CL_DEVICE_VENDOR_ID");
    offer->is_available = ks_json_get_bool(properties, "CL_DEVICE_AVAILABLE");
    offer->is_usable =
        offer->is_available && ks_json_get_bool(properties, "CL_DEVICE_COMPILER_AVAILABLE");
    offer->uuid = ks_json_dup_text(properties, "CL_DEVICE_UUID_KHR");
    offer->address = ks_json_dup_text(properties, "CL_DEVICE_PCI_BUS_INFO_KHR");
    if (offer->address == NULL)
      offer->address = ks_json_dup_text(properties, "CL_DEVICE_TOPOLOGY_AMD");
    offer->device = make_device(offer);
    offer->device->platform_index = platform_index;
    offer->device->device_index = i;
    offer->device->id = make_id(offer, offers);
    offer->device->watchdog = find_watchdog(offer);
    g_ptr_array_add(offers, offer);
  }
}

GPtrArray *
ks_machine_list_offers(const KsMachine *machine)
{
  GPtrArray *offers = g_ptr_array_new_with_free_func(offer_free);

  ks_foreach (KsDriverFacts, driver, machine->drivers) {
    if (ks_machine_find_original(machine, driver) != driver)
      continue;
    for (guint i = 0; i < driver->platforms->len; i++)
      add_offers(offers, machine, driver, i);
  }
  ks_foreach (KsDriverDevice, offer, offers)
    ks_machine_place_device(machine, offer->device);
  ks_cuda_route_offers(machine, offers);
  return offers;
}

GPtrArray *
ks_facts_list_driver_devices(const json_t *facts)
{
  g_autoptr(KsMachine) machine = ks_machine_read(facts);

  return ks_machine_list_offers(machine);
}

GPtrArray *
ks_driver_list_devices(const json_t *driver)
{
  g_autoptr(json_t) alone = json_pack("{s[O*]}", "drivers", driver);

  return ks_facts_list_driver_devices(alone);
}

char *
ks_driver_dup_label(const KsDriverFacts *driver)
{
  const char *path = g_str_has_suffix(driver->source, ".icd") ? driver->source : driver->library;
  const char *backslash = strrchr(path, '\\'); /* a Windows snapshot may be opened on Linux */

  return g_path_get_basename(backslash != NULL ? backslash + 1 : path);
}
