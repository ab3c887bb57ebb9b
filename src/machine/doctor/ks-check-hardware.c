/* The links below OpenCL: the bus, the kernel's driver and its version. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"

#define MAX_LANES 32 /* a device that is not really on PCIe reports more */

static int
get_width(const KsCard *card, const char *link)
{
  gint64 width = ks_json_get_int(json_object_get(card->pci, link), "width");

  return width > 0 && width <= MAX_LANES ? (int)width : 0;
}

/* The speed is no guide: it drops whenever the card is idle. */
static void
check_width(KsExam *exam)
{
  int now = get_width(exam->card, "link"), best = get_width(exam->card, "max_link");

  if (now == 0 || now >= best)
    return;

  gboolean is_by_design = now >= 4 && get_width(exam->card, "slot_link") == now;
  ks_exam_add(exam,
              ks_doctor_raise(exam->diagnosis, is_by_design ? "pcie-slot" : "pcie-narrow", NULL,
                              _("Lanes in use by %s: %d of %d"), exam->card->address, now, best));
  if (!is_by_design)
    exam->check->state = KS_CHECK_WARNING;
}

void
ks_check_bus(KsExam *exam)
{
  ks_exam_set(exam, KS_CHECK_PASSED, exam->card->address);
  check_width(exam);
}

static const json_t *
get_module(const KsExam *exam, const char *name)
{
  return json_object_get(ks_doctor_part(exam->diagnosis, "modules"), name);
}

static const char *
get_module_name(const KsExam *exam)
{
  if (exam->card->vendor_id == KS_VENDOR_NVIDIA)
    return "nvidia";
  if (exam->card->vendor_id == KS_VENDOR_AMD)
    return "amdgpu";
  return ks_json_get_bool(get_module(exam, "xe"), "loaded") ? "xe" : "i915";
}

/* Why the maker's module does not hold the card. Distributions sign the modules that come with
 * Linux, so Secure Boot is suspected only for NVIDIA's. */
static const char *
find_module_fault(const KsExam *exam, const json_t *module)
{
  gboolean is_nvidia = exam->card->vendor_id == KS_VENDOR_NVIDIA;
  gboolean on_disk = ks_json_get_bool(module, "on_disk");

  if (ks_json_get_bool(module, "loaded"))
    return ks_fact_has(exam->card->pci, "driver") ? "nouveau" : "module-refused-card";
  if (on_disk && ks_json_get_bool(module, "blacklisted"))
    return "module-blacklisted";
  if (on_disk && is_nvidia && ks_doctor_system_is(exam->diagnosis, "secure_boot"))
    return "secure-boot";
  if (ks_fact_has(exam->card->pci, "driver"))
    return "nouveau";
  return on_disk ? "module-not-loaded" : "driver-missing";
}

static const char *
say(const json_t *object, const char *key)
{
  return ks_json_get_bool(object, key)   ? _("yes")
         : ks_fact_is_false(object, key) ? _("no")
                                         : _("unknown");
}

static void
blame_module(KsExam *exam)
{
  KsDiagnosis *self = exam->diagnosis;
  const char *name = get_module_name(exam), *bound = ks_json_get_text(exam->card->pci, "driver");
  const json_t *module = get_module(exam, name);
  const char *code = find_module_fault(exam, module);
  KsFinding *finding =
      ks_exam_fail(exam, ks_doctor_raise(self, code, name,
                                         _("Driver attached: %s\nModule %s installed for Linux %s: "
                                           "%s\nLoaded: %s\nBlacklisted: %s\nSecure Boot: %s"),
                                         *bound != '\0' ? bound : _("none"), name,
                                         ks_doctor_system(self, "kernel"), say(module, "on_disk"),
                                         say(module, "loaded"), say(module, "blacklisted"),
                                         say(ks_doctor_part(self, "system"), "secure_boot")));

  /* The driver belongs to the host, where a command made for the container would be wrong. */
  if (ks_doctor_system_is(self, "container") || ks_doctor_system_is(self, "flatpak"))
    return;
  if (g_str_equal(code, "secure-boot"))
    ks_remedy_enrol_key(finding, self->facts);
  else if (g_str_equal(code, "module-not-loaded"))
    ks_remedy_load_module(finding, self->facts, name);
  else if (exam->card->vendor_id == KS_VENDOR_NVIDIA && !ks_json_get_bool(module, "on_disk") &&
           !ks_json_get_bool(module, "loaded"))
    ks_remedy_install(finding, self->facts, KS_PACKAGE_NVIDIA_DRIVER);
}

void
ks_check_kernel_driver(KsExam *exam)
{
  const KsCard *card = exam->card;
  const char *bound = ks_json_get_text(card->pci, "driver");

  ks_exam_set(exam, KS_CHECK_PASSED, bound);
  if (exam->is_proven || card->nvml != NULL || card->offers->len > 0)
    return;
  if (g_str_has_prefix(bound, "vfio") || g_str_equal(bound, "pci-stub"))
    ks_exam_excuse(exam, ks_doctor_raise(exam->diagnosis, "passthrough", NULL,
                                         _("%s is held by %s"), card->address, bound));
  else if (*bound == '\0' || g_str_equal(bound, "nouveau"))
    blame_module(exam);
}

/* NVIDIA's library that programs get by its bare name: one of another version, if there is one. */
static const json_t *
find_nvidia_library(const KsExam *exam, const char *running)
{
  const json_t *library, *found = NULL;
  size_t i;

  json_array_foreach (ks_doctor_part(exam->diagnosis, "libraries"), i, library) {
    if (ks_fact_is(library, "vendor", "nvidia") && ks_fact_has(library, "version") &&
        ks_json_get_bool(library, "in_search_path") &&
        (found == NULL || ks_fact_is(found, "version", running)))
      found = library;
  }
  return found;
}

void
ks_check_versions(KsExam *exam)
{
  KsDiagnosis *self = exam->diagnosis;
  const char *running = ks_json_get_text(get_module(exam, "nvidia"), "version");
  const char *complaint = ks_json_get_text(ks_doctor_part(self, "nvml"), "detail");
  const json_t *library = find_nvidia_library(exam, running);
  gboolean can_compare = *running != '\0' && library != NULL;

  if (exam->card->vendor_id != KS_VENDOR_NVIDIA ||
      ks_fact_is(exam->card->pci, "driver", "nouveau")) {
    ks_exam_set(exam, KS_CHECK_PASSED, _("Not required by this driver"));
    return;
  }
  ks_exam_set(exam, KS_CHECK_PASSED, running);
  if (exam->is_proven)
    return;
  if (can_compare && !ks_fact_is(library, "version", running))
    ks_exam_fail(exam, ks_doctor_raise(self, "version-mismatch", NULL,
                                       _("Running driver: %s\nLibrary: %s"), running,
                                       ks_json_get_text(library, "path")));
  else if (strstr(complaint, "mismatch") != NULL)
    ks_exam_fail(exam, ks_doctor_raise(self, "version-mismatch", NULL, "NVML: %s", complaint));
  else if (!can_compare && exam->card->nvml == NULL)
    ks_exam_set(exam, KS_CHECK_UNKNOWN, _("The versions could not be read"));
}
