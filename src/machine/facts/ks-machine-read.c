/* The one place where the keys of the facts are read. */
#include "machine/facts/ks-machine.h"

typedef enum {
  FIELD_PRESENT, /* whether the object is there */
  FIELD_SELF,    /* the object */
  FIELD_AMONG,   /* a struct whose keys are in the same object */
  FIELD_PART,
  FIELD_LIST,
  FIELD_JSON,
  FIELD_TEXT,
  FIELD_INT,
  FIELD_KNOWN_INT,
  FIELD_REAL,
  FIELD_BOOL,
  FIELD_TRUTH,
  FIELD_CHOICE,
} FieldKind;

typedef struct Field Field;
struct Field {
  const char *key;
  FieldKind kind;
  gsize offset;
  const Field *fields;
  gsize item_size;
  const char *const *choices;
};

static const char *const states[] = {"failed",  "pending",   "ok", "missing",
                                     "crashed", "timed-out", NULL};
static const char *const makes[] = {"",        "nvidia", "amd",  "intel",
                                    "rusticl", "clover", "pocl", NULL};
static const char *const refusals[] = {"", "denied", "blocked", "no-device", "other", NULL};
static const char *const uses[] = {"", "opencl", "cuda", "nvml", "companion", NULL};
static const char *const folder_problems[] = {"",     "missing",      "unreadable",
                                              "list", "not-a-folder", NULL};
static const char *const stages[] = {"", "context", "build", "run", "answer", NULL};
static const char *const icd_problems[] = {
    "",     "unreadable", "dangling", "empty",       "not-text",
    "crlf", "blanks",     "bom",      "extra-lines", NULL};
static const char *const reasons[] = {"",         "extension",    "other-folder",
                                      "variable", "switched-off", NULL};
static const char *const fix_kinds[] = {
    "",  "register", "search-path", "replace-icd", "use-ignored", "set-variable", "unset-variable",
    NULL};

/* clang-format off */
#define F(kind, member) {#member, FIELD_##kind, offsetof(T, member)}
#define CHOICE(member, names) {#member, FIELD_CHOICE, offsetof(T, member), .choices = (names)}
#define AMONG(member, table) {#member, FIELD_AMONG, offsetof(T, member), table}
#define PART(member, table) {#member, FIELD_PART, offsetof(T, member), table}
#define LIST(member, Item, table) {#member, FIELD_LIST, offsetof(T, member), table, sizeof(Item)}

#define T KsJobFacts
static const Field outcome_fields[] = {
    F(PRESENT, is_present), CHOICE(state, states), F(TEXT, detail), F(TEXT, output), {NULL},
};
#undef T

#define T KsLimitFacts
static const Field limit_fields[] = {
    F(TEXT, address), F(INT, vendor_id), F(INT, ms), {NULL},
};
#undef T

#define T KsTdrFacts
static const Field tdr_fields[] = {
    F(KNOWN_INT, level), F(KNOWN_INT, delay), F(KNOWN_INT, ddi_delay), F(KNOWN_INT, limit_count),
    F(KNOWN_INT, limit_time), {NULL},
};
#undef T

#define T KsDistributionFacts
static const Field distribution_fields[] = {
    F(TEXT, id), F(TEXT, id_like), F(TEXT, version), F(TEXT, name), {NULL},
};
#undef T

#define T KsSystemFacts
static const Field system_fields[] = {
    F(TEXT, os), F(TEXT, cpu), F(TEXT, kernel), F(TEXT, arch),
    PART(distribution, distribution_fields), F(TEXT, container), F(TEXT, scheduler), F(TEXT, conda),
    F(INT, threads), F(INT, suspends), F(INT, address_limit), F(BOOL, is_root), F(BOOL, flatpak),
    F(BOOL, wsl), F(BOOL, nomodeset), F(BOOL, kernel_removed), F(TRUTH, secure_boot),
    LIST(time_limits, KsLimitFacts, limit_fields), PART(watchdog, tdr_fields),
    F(TEXT, compatibility_pack), {NULL},
};
#undef T

#define T KsModuleFacts
static const Field module_fields[] = {
    F(TRUTH, loaded), F(TRUTH, blacklisted), F(TRUTH, on_disk), F(TRUTH, open), F(TEXT, version),
    F(TEXT, disk_version), {NULL},
};
#undef T

#define T KsModulesFacts
static const Field modules_fields[] = {
    PART(nvidia, module_fields), PART(nvidia_uvm, module_fields), PART(nouveau, module_fields),
    PART(amdgpu, module_fields), PART(radeon, module_fields), PART(i915, module_fields),
    PART(xe, module_fields), {NULL},
};
#undef T

#define T KsNodeFacts
static const Field node_fields[] = {
    F(TEXT, path), F(TEXT, address), F(TRUTH, exists), F(TRUTH, opens), CHOICE(error, refusals),
    F(TEXT, mode), F(INT, group), F(TEXT, group_name), F(TRUTH, in_group), F(BOOL, joined), {NULL},
};
#undef T

#define T KsLibraryFacts
static const Field library_fields[] = {
    F(TEXT, name), F(TEXT, folder), F(TEXT, path), F(TEXT, version), CHOICE(vendor, makes),
    CHOICE(role, uses), F(BOOL, in_search_path), {NULL},
};
#undef T

#define T KsLaneFacts
static const Field lane_fields[] = {
    F(REAL, speed), F(INT, width), {NULL},
};
#undef T

#define T KsPciFacts
static const Field pci_fields[] = {
    F(PRESENT, is_present), F(TEXT, address), F(TEXT, vendor), F(TEXT, name), F(INT, class),
    F(INT, vendor_id), F(INT, device_id), F(TEXT, driver), F(TEXT, driver_version),
    F(BOOL, boot_display), PART(link, lane_fields), PART(max_link, lane_fields),
    PART(slot_link, lane_fields), F(KNOWN_INT, bar_size), F(TEXT, driver_date),
    F(TEXT, registry_key), F(TEXT, opencl_driver), F(TEXT, opencl_key), F(KNOWN_INT, problem),
    F(KNOWN_INT, adapter_type), F(BOOL, needs_restart), F(TRUTH, has_monitor), {NULL},
};
#undef T

#define T KsBusFacts
static const Field bus_fields[] = {
    AMONG(outcome, outcome_fields), LIST(cards, KsPciFacts, pci_fields), F(TEXT, log), {NULL},
};
#undef T

#define T KsGpuFacts
static const Field gpu_fields[] = {
    F(PRESENT, is_present), F(TEXT, name), F(TEXT, uuid), F(TEXT, address), F(TEXT, driver_model),
    F(TEXT, pending_driver_model), F(INT, memory), F(INT, compute_mode), F(TRUTH, display_active),
    F(TRUTH, mig), F(BOOL, display_attached), F(KNOWN_INT, mig_instances), {NULL},
};
#undef T

#define T KsNvmlFacts
static const Field nvml_fields[] = {
    AMONG(outcome, outcome_fields), F(TEXT, driver_version), F(TEXT, cuda_version),
    F(BOOL, can_switch), F(BOOL, knows_mcdm), LIST(gpus, KsGpuFacts, gpu_fields),
    F(INT, card_error), {NULL},
};
#undef T

#define T KsLoaderFacts
static const Field loader_fields[] = {
    AMONG(outcome, outcome_fields), F(TEXT, kind), F(TEXT, version), F(TEXT, path),
    F(TEXT, searched), F(TEXT, searched_by), CHOICE(searched_problem, folder_problems),
    F(TEXT, searched_mode), F(TEXT, first_missing), F(TEXT, built_in), {NULL},
};
#undef T

#define T KsTestFacts
static const Field test_fields[] = {
    AMONG(outcome, outcome_fields), F(SELF, json), F(INT, platform), F(INT, device),
    CHOICE(stage, stages), F(TEXT, log), {NULL},
};
#undef T

#define T KsPlatformFacts
static const Field platform_fields[] = {
    F(JSON, properties), F(JSON, devices), {NULL},
};
#undef T

#define T KsDriverFacts
static const Field driver_fields[] = {
    AMONG(outcome, outcome_fields), F(SELF, json), F(TEXT, source), F(TEXT, library), F(TEXT, path),
    F(TEXT, version), F(TEXT, error), F(TEXT, mode), F(TEXT, fix), CHOICE(vendor, makes),
    CHOICE(problem, icd_problems), CHOICE(reason, reasons), F(TRUTH, is_driver), F(BOOL, untidy),
    F(BOOL, exists), F(BOOL, per_device), LIST(platforms, KsPlatformFacts, platform_fields),
    LIST(tests, KsTestFacts, test_fields), {NULL},
};
#undef T

#define T KsTogetherFacts
static const Field together_fields[] = {
    AMONG(outcome, outcome_fields), F(KNOWN_INT, n_platforms), F(JSON, names), {NULL},
};
#undef T

#define T KsGainFacts
static const Field gain_fields[] = {
    F(TEXT, address), F(TEXT, uuid), F(INT, platform), F(INT, device), {NULL},
};
#undef T

#define T KsFixFacts
static const Field fix_fields[] = {
    AMONG(driver, driver_fields), F(TEXT, id), F(TEXT, variable), F(TEXT, value), F(TEXT, folder),
    CHOICE(kind, fix_kinds), F(TRUTH, worked), LIST(gained, KsGainFacts, gain_fields), {NULL},
};
#undef T

#define T KsFixesFacts
static const Field fixes_fields[] = {
    AMONG(outcome, outcome_fields), LIST(applied, KsFixFacts, fix_fields),
    LIST(candidates, KsFixFacts, fix_fields), {NULL},
};
#undef T

#define T KsCudaFacts
static const Field cuda_fields[] = {
    AMONG(outcome, outcome_fields), F(TEXT, cuda_version), F(TEXT, name), F(TEXT, address),
    F(TEXT, call), F(TEXT, error), F(TRUTH, correct), LIST(cards, KsCudaFacts, cuda_fields),
    F(TEXT, uuid), F(INT, capability), F(INT, shared_memory), F(INT, memory), F(INT, units),
    F(BOOL, has_time_limit), F(BOOL, is_integrated), {NULL},
};
#undef T

#define T KsNvrtcFacts
static const Field nvrtc_fields[] = {
    AMONG(outcome, outcome_fields), F(SELF, json), F(TEXT, path), F(INT, major), F(JSON, headers),
    F(BOOL, has_cccl), F(TEXT, version), F(JSON, archs), {NULL},
};
#undef T

#define T KsNvrtcSearchFacts
static const Field nvrtc_search_fields[] = {
    AMONG(outcome, outcome_fields), F(TEXT, named), LIST(copies, KsNvrtcFacts, nvrtc_fields),
    {NULL},
};
#undef T

#define T KsKitFacts
static const Field kit_fields[] = {
    F(TEXT, name), F(TEXT, path), F(TEXT, version), F(TEXT, compiler), F(TEXT, include),
    F(TEXT, library), F(TEXT, library32), {NULL},
};
#undef T

#define T KsToolsFacts
static const Field tools_fields[] = {
    AMONG(outcome, outcome_fields), PART(opencl, kit_fields),
    LIST(toolkits, KsKitFacts, kit_fields), LIST(sdks, KsKitFacts, kit_fields), {NULL},
};
#undef T

#define T KsWidenerFacts
static const Field widener_fields[] = {
    F(PRESENT, is_present), F(TEXT, vector_unit), F(TEXT, clang), {NULL},
};
#undef T

#define T KsHostFacts
static const Field host_fields[] = {
    F(TEXT, name), F(INT, threads), F(BOOL, cores_are_shared), {NULL},
};
#undef T

#define T KsMachine
static const Field machine_fields[] = {
    PART(system, system_fields), F(JSON, variables), PART(modules, modules_fields),
    LIST(nodes, KsNodeFacts, node_fields), LIST(libraries, KsLibraryFacts, library_fields),
    PART(pci, bus_fields), PART(nvml, nvml_fields), PART(loader, loader_fields),
    LIST(drivers, KsDriverFacts, driver_fields), LIST(ignored, KsDriverFacts, driver_fields),
    PART(together, together_fields), PART(fixes, fixes_fields), PART(widener, widener_fields),
    PART(tools, tools_fields), PART(cuda_driver, cuda_fields), PART(nvrtc, nvrtc_search_fields),
    PART(cuda, cuda_fields), PART(host, host_fields), F(JSON, snapshot), {NULL},
};
#undef T
/* clang-format on */

static int
choose(const char *const *choices, const char *text)
{
  for (int i = 0; choices[i] != NULL; i++) {
    if (g_str_equal(choices[i], text))
      return i;
  }
  return 0;
}

static void read_struct(KsMachine *self, const Field *fields, const json_t *object, gpointer into);

static GPtrArray *
read_list(KsMachine *self, const Field *field, const json_t *items)
{
  GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
  const json_t *item;
  size_t i;

  g_ptr_array_add(self->lists, list);
  json_array_foreach (items, i, item) {
    g_ptr_array_add(list, g_malloc0(field->item_size));
    read_struct(self, field->fields, item, list->pdata[i]);
  }
  return list;
}

static void
read_field(KsMachine *self, const Field *field, const json_t *object, gpointer into)
{
  const json_t *value = json_object_get(object, field->key);

  switch (field->kind) {
  case FIELD_PRESENT:
    *(gboolean *)into = object != NULL;
    break;
  case FIELD_SELF:
  case FIELD_JSON:
    *(const json_t **)into = field->kind == FIELD_SELF ? object : value;
    break;
  case FIELD_AMONG:
  case FIELD_PART:
    read_struct(self, field->fields, field->kind == FIELD_AMONG ? object : value, into);
    break;
  case FIELD_LIST:
    *(GPtrArray **)into = read_list(self, field, value);
    break;
  case FIELD_TEXT:
    *(const char **)into = ks_json_get_text(object, field->key);
    break;
  case FIELD_INT:
    *(gint64 *)into = json_integer_value(value);
    break;
  case FIELD_KNOWN_INT:
    *(gint64 *)into = json_is_integer(value) ? json_integer_value(value) : -1;
    break;
  case FIELD_REAL:
    *(double *)into = json_number_value(value);
    break;
  case FIELD_BOOL:
    *(gboolean *)into = json_is_true(value);
    break;
  case FIELD_TRUTH:
    *(KsTruth *)into = json_is_true(value) ? KS_YES : json_is_false(value) ? KS_NO : KS_UNKNOWN;
    break;
  case FIELD_CHOICE:
    *(int *)into = choose(field->choices, ks_json_get_text(object, field->key));
    break;
  }
}

static void
read_struct(KsMachine *self, const Field *fields, const json_t *object, gpointer into)
{
  for (; fields->key != NULL; fields++)
    read_field(self, fields, object, (char *)into + fields->offset);
}

static void
guess_make(gpointer data, gpointer unused)
{
  KsDriverFacts *driver = data;
  g_autofree char *file = g_path_get_basename(driver->source);
  g_autofree char *library = g_path_get_basename(driver->library);

  driver->make = driver->vendor;
  for (int i = 1; driver->make == KS_MAKE_UNKNOWN && makes[i] != NULL; i++) {
    if (strstr(file, makes[i]) != NULL || strstr(library, makes[i]) != NULL)
      driver->make = (KsMake)i;
  }
}

KsMachine *
ks_machine_read(const json_t *facts)
{
  KsMachine *self = g_atomic_rc_box_new0(KsMachine);

  self->facts = json_incref((json_t *)facts);
  self->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  read_struct(self, machine_fields, facts, self);
  read_struct(self, pci_fields, NULL, &self->no_pci);
  read_struct(self, gpu_fields, NULL, &self->no_gpu);
  read_struct(self, test_fields, NULL, &self->no_test);
  self->is_windows = g_str_equal(self->system.os, "windows");
  g_ptr_array_foreach(self->drivers, guess_make, NULL);
  g_ptr_array_foreach(self->ignored, guess_make, NULL);
  ks_foreach (KsFixFacts, fix, self->fixes.applied)
    guess_make(&fix->driver, NULL);
  ks_foreach (KsFixFacts, fix, self->fixes.candidates)
    guess_make(&fix->driver, NULL);
  ks_foreach (KsNvrtcFacts, copy, self->nvrtc.copies)
    copy->is_tried = json_object_get(copy->json, "state") != NULL;
  return self;
}

const char *
ks_state_key(KsState state)
{
  return states[state];
}

const char *
ks_make_key(KsMake make)
{
  return makes[make];
}

const char *
ks_refusal_key(KsRefusal refusal)
{
  return refusals[refusal];
}
