/* From the loader to the card's own OpenCL driver. The faults of single files come from
 * ks-check-software.c; here they are laid at a card's door. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"

const char *
ks_registration_get_vendor(const json_t *registration)
{
  static const char *const vendors[] = {"nvidia", "amd", "intel", "rusticl", "pocl"};

  if (ks_fact_has(registration, "vendor"))
    return ks_json_get_text(registration, "vendor");

  g_autofree char *file = g_path_get_basename(ks_json_get_text(registration, "source"));
  g_autofree char *library = g_path_get_basename(ks_json_get_text(registration, "library"));
  for (gsize i = 0; i < G_N_ELEMENTS(vendors); i++) {
    if (strstr(file, vendors[i]) != NULL || strstr(library, vendors[i]) != NULL)
      return vendors[i];
  }
  return "";
}

static const char *
get_own_vendor(const KsCard *card)
{
  return card->vendor_id == KS_VENDOR_NVIDIA ? "nvidia"
         : card->vendor_id == KS_VENDOR_AMD  ? "amd"
                                             : "intel";
}

gboolean
ks_exam_is_served_by(const KsExam *exam, const json_t *driver)
{
  const char *vendor = ks_registration_get_vendor(driver);

  /* Intel's runtimes for CPUs and FPGAs. */
  if (strstr(ks_json_get_text(driver, "library"), "intelocl") != NULL)
    return FALSE;
  if (g_str_equal(vendor, "rusticl"))
    return exam->card->vendor_id != KS_VENDOR_NVIDIA ||
           ks_fact_is(exam->card->pci, "driver", "nouveau");
  if (g_str_equal(vendor, "clover"))
    return exam->card->vendor_id == KS_VENDOR_AMD;
  return g_str_equal(vendor, get_own_vendor(exam->card));
}

static const json_t *
find_serving(const KsExam *exam, const char *list)
{
  const json_t *item;
  size_t i;

  json_array_foreach (ks_doctor_part(exam->diagnosis, list), i, item) {
    if (ks_exam_is_served_by(exam, item) &&
        (!ks_fact_has(item, "role") || ks_fact_is(item, "role", "opencl")))
      return item;
  }
  return NULL;
}

static gboolean
loads(const json_t *driver)
{
  return ks_facts_get_state(driver) == KS_STATE_OK && !ks_fact_is_false(driver, "is_driver");
}

/* The driver that offers the card or should: the one that a fix mends, else the maker's own. */
static const json_t *
choose_driver(const KsExam *exam)
{
  const json_t *driver, *chosen = NULL;
  int best = 0;
  size_t i;

  ks_foreach (KsDriverDevice, offer, exam->card->offers) {
    if (ks_driver_device_works(offer) || !exam->report->works)
      return offer->driver;
  }
  json_array_foreach (ks_doctor_part(exam->diagnosis, "drivers"), i, driver) {
    /* A file names one driver; a variable may name several. */
    const char *source = ks_json_get_text(exam->fix, "source");
    gboolean is_mended = exam->fix != NULL &&
                         ((g_path_is_absolute(source) && ks_fact_is(driver, "source", source)) ||
                          ks_fact_is(driver, "library", ks_json_get_text(exam->fix, "library")));
    gboolean is_own = g_str_equal(ks_registration_get_vendor(driver), get_own_vendor(exam->card));
    int score = is_mended                            ? 5
                : ks_exam_is_served_by(exam, driver) ? 1 + 2 * is_own + loads(driver)
                                                     : 0;

    if (score > best) {
      best = score;
      chosen = driver;
    }
  }
  return best < 5 && (ks_fact_is(exam->fix, "kind", "register") ||
                      ks_fact_is(exam->fix, "kind", "use-ignored"))
             ? NULL
             : chosen;
}

void
ks_check_loader(KsExam *exam)
{
  const json_t *loader = ks_doctor_part(exam->diagnosis, "loader");
  KsFinding *finding = ks_doctor_first(exam->diagnosis, loader);

  if (loader == NULL && !exam->is_proven)
    return;
  ks_exam_set(exam, KS_CHECK_PASSED, ks_json_get_text(loader, "path"));
  if (finding != NULL && finding->link == KS_LINK_LOADER && choose_driver(exam) == NULL)
    ks_exam_fail(exam, finding);
}

/* A built-in GPU that only draws the desktop, beside a separate card that works. */
static gboolean
is_spare(const KsExam *exam)
{
  if (exam->card->vendor_id == KS_VENDOR_NVIDIA ||
      !(ks_json_get_bool(exam->card->pci, "boot_display") ||
        ks_json_get_bool(exam->card->pci, "has_monitor") ||
        g_str_equal(exam->card->address, "0000:00:02.0")))
    return FALSE;
  ks_foreach (KsDriverDevice, offer, exam->diagnosis->offers) {
    if (offer->device->kind == KS_DEVICE_GPU && !offer->device->shares_host_memory &&
        ks_driver_device_works(offer))
      return TRUE;
  }
  return FALSE;
}

static void
blame_no_runtime(KsExam *exam)
{
  KsDiagnosis *self = exam->diagnosis;
  gboolean is_nvidia = exam->card->vendor_id == KS_VENDOR_NVIDIA;
  const char *elsewhere = is_nvidia && ks_doctor_system_is(self, "wsl") ? "wsl-no-opencl"
                          : ks_doctor_system_is(self, "flatpak")        ? "flatpak-no-runtime"
                          : is_nvidia && ks_doctor_system_is(self, "container")
                              ? "container-no-runtime"
                              : NULL;
  const char *code = is_spare(exam)      ? "spare-gpu"
                     : elsewhere != NULL ? elsewhere
                                         : "runtime-missing";
  KsFinding *finding = ks_doctor_raise(
      self, code, NULL,
      ks_facts_are_of_windows(self->facts)
          ? _("Neither the card’s own key nor %s names a driver for “%s”")
          : _("No .icd file in %s names a driver for “%s”, and no such library was found"),
      ks_json_get_text(ks_doctor_part(self, "loader"), "searched"), get_own_vendor(exam->card));

  if (elsewhere == NULL)
    ks_remedy_install(finding, self->facts,
                      is_nvidia                                ? KS_PACKAGE_NVIDIA_OPENCL
                      : exam->card->vendor_id == KS_VENDOR_AMD ? KS_PACKAGE_AMD_OPENCL
                                                               : KS_PACKAGE_INTEL_OPENCL);
  if (is_spare(exam))
    ks_exam_excuse(exam, finding);
  else
    ks_exam_fail(exam, finding);
}

static void
blame_no_registration(KsExam *exam)
{
  KsDiagnosis *self = exam->diagnosis;
  const json_t *ignored = find_serving(exam, "ignored");
  const json_t *library = exam->fix != NULL ? exam->fix : find_serving(exam, "libraries");
  KsFinding *finding = ignored != NULL ? ks_doctor_first(self, ignored) : NULL;

  if (finding != NULL) {
    ks_exam_fail(exam, finding);
  } else if (library != NULL) {
    const char *vendor = ks_fact_has(library, "vendor") ? ks_json_get_text(library, "vendor")
                                                        : get_own_vendor(exam->card);
    g_autofree char *file = g_strconcat(vendor, ".icd", NULL);

    finding = ks_doctor_raise(self, "icd-missing", file,
                              ks_facts_are_of_windows(self->facts)
                                  ? _("%s is installed\nNeither the card’s own key nor %s names it")
                                  : _("%s is installed\nNo .icd file in %s names it"),
                              ks_json_get_text(library, "path"),
                              ks_json_get_text(ks_doctor_part(self, "loader"), "searched"));
    ks_remedy_register(
        ks_exam_fail(exam, finding), self->facts, vendor,
        ks_json_get_text(library, ks_json_get_bool(library, "in_search_path") ? "name" : "path"));
  } else {
    blame_no_runtime(exam);
  }
}

/* Fails if the driver's own fault belongs to the link in hand. */
static void
blame_driver(KsExam *exam, const json_t *driver)
{
  KsFinding *finding = ks_doctor_first(exam->diagnosis, driver);

  if (!loads(driver) && exam->card->offers->len == 0 && finding != NULL &&
      finding->link == exam->check->link)
    ks_exam_fail(exam, finding);
}

void
ks_check_registration(KsExam *exam)
{
  const json_t *driver = choose_driver(exam);

  if (driver == NULL) {
    blame_no_registration(exam);
    return;
  }
  ks_exam_set(exam, KS_CHECK_PASSED,
              ks_fact_has(driver, "fix") ? _("With a fix, for Kernelscope only")
                                         : ks_json_get_text(driver, "source"));
  blame_driver(exam, driver);
}

void
ks_check_driver_loads(KsExam *exam)
{
  const json_t *driver = choose_driver(exam);
  KsState together = ks_facts_get_state(ks_doctor_part(exam->diagnosis, "together"));

  ks_exam_set(exam, KS_CHECK_PASSED, ks_json_get_text(driver, "library"));
  if (loads(driver) && (together == KS_STATE_CRASHED || together == KS_STATE_TIMED_OUT))
    ks_set_string(&exam->check->note,
                  _("Alone, as Kernelscope loads it, but not beside the others"));
  blame_driver(exam, driver);
}
