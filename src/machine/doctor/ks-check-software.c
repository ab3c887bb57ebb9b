/* Faults of the loader and of each registration, whichever card they may concern. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"

static void
check_searched_folder(KsDiagnosis *self, const json_t *loader)
{
  const char *by = ks_json_get_text(loader, "searched_by");
  const char *folder = ks_json_get_text(loader, "searched");
  KsFinding *finding;

  if (!ks_fact_has(loader, "searched_problem"))
    return;
  if (*by != '\0' && !g_str_equal(by, "conda")) {
    finding = ks_doctor_raise(self, "vendors-variable", by, "%s=%s", by, folder);
    ks_remedy_unset_variable(finding, self->facts, by);
  } else if (!ks_fact_is(loader, "searched_problem", "missing")) {
    finding = ks_doctor_raise(self, "vendors-unreadable", folder, "%s: %s", folder,
                              ks_json_get_text(loader, "searched_problem"));
    if (ks_fact_is(loader, "searched_problem", "unreadable"))
      ks_remedy_make_readable(finding, self->facts, folder);
  } else {
    return;
  }
  ks_doctor_attach(self, loader, finding);
}

static void
check_loader(KsDiagnosis *self, const json_t *loader)
{
  KsState state = ks_facts_get_state(loader);
  KsFinding *finding;

  if (loader == NULL || state == KS_STATE_PENDING)
    return;
  if (state != KS_STATE_OK) {
    finding = ks_doctor_raise(self, state == KS_STATE_MISSING ? "loader-missing" : "loader-failed",
                              NULL, "%s", ks_json_get_text(loader, "detail"));
    if (state == KS_STATE_MISSING)
      ks_remedy_install(finding, self->facts, KS_PACKAGE_LOADER);
    ks_doctor_attach(self, loader, finding);
    return;
  }

  check_searched_folder(self, loader);
  if (json_array_size(ks_doctor_part(self, "drivers")) > 0)
    return;
  finding = ks_doctor_first(self, loader);
  if (finding == NULL) {
    finding = ks_doctor_attach(self, loader,
                               ks_doctor_raise(self, "no-drivers", NULL,
                                               ks_facts_are_of_windows(self->facts)
                                                   ? _("No card names one, nor does %s")
                                                   : _("No .icd file in %s"),
                                               ks_json_get_text(loader, "searched")));
    ks_remedy_install(finding, self->facts, KS_PACKAGE_POCL);
  }
  finding->severity = KS_SEVERITY_ERROR;
}

/* Another copy on disk of the library that a driver's file names. */
static const json_t *
find_elsewhere(const KsDiagnosis *self, const json_t *driver)
{
  g_autofree char *name = g_path_get_basename(ks_json_get_text(driver, "library"));

  return ks_fact_find(ks_doctor_part(self, "libraries"), "name", name);
}

static const char *
find_missing_fault(const KsDiagnosis *self, const json_t *driver)
{
  if (ks_json_get_bool(driver, "exists"))
    return "library-broken";
  if (!g_path_is_absolute(ks_json_get_text(driver, "library")) &&
      find_elsewhere(self, driver) != NULL)
    return "library-not-found";
  return "icd-stale";
}

static const char *
find_driver_fault(const KsDiagnosis *self, const json_t *driver)
{
  if (!ks_fact_has(driver, "library"))
    return ks_fact_is(driver, "problem", "unreadable") ? "icd-unreadable" : "icd-empty";
  if (ks_fact_is_false(driver, "is_driver"))
    return "not-a-driver";

  switch (ks_facts_get_state(driver)) {
  case KS_STATE_PENDING:
    return NULL;
  case KS_STATE_OK:
    if (ks_facts_find_original(self->facts, driver) != driver)
      return "icd-duplicate";
    return ks_json_get_bool(driver, "untidy") ? "icd-malformed" : NULL;
  case KS_STATE_MISSING:
    return find_missing_fault(self, driver);
  case KS_STATE_CRASHED:
    return "driver-crashed";
  case KS_STATE_TIMED_OUT:
    return "driver-hung";
  default:
    return "driver-failed";
  }
}

static void
add_line(GString *lines, const char *label, const char *value)
{
  if (*value != '\0')
    g_string_append_printf(lines, "%s %s\n", label, value);
}

static const char *
describe_problem(const json_t *driver)
{
  static const char *const problems[][2] = {
      {"unreadable", N_("it cannot be read")},
      {"dangling", N_("it is a link to nothing")},
      {"empty", N_("it is empty")},
      {"not-text", N_("it is not text")},
      {"crlf", N_("it has a Windows line end (CRLF)")},
      {"blanks", N_("it has spaces around the name")},
      {"bom", N_("it starts with a byte order mark")},
      {"extra-lines", N_("it has more than one line")},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(problems); i++) {
    if (ks_fact_is(driver, "problem", problems[i][0]))
      return _(problems[i][1]);
  }
  return ks_json_get_text(driver, "problem");
}

static char *
describe_driver(const KsDiagnosis *self, const json_t *driver)
{
  const json_t *original = ks_facts_find_original(self->facts, driver);
  GString *lines = g_string_new(NULL);

  add_line(lines, _("Registered by:"), ks_json_get_text(driver, "source"));
  add_line(lines, _("Library:"), ks_json_get_text(driver, "library"));
  add_line(lines, _("Fault in the file:"), describe_problem(driver));
  add_line(lines, _("Message:"), ks_json_get_text(driver, "detail"));
  if (original != driver)
    add_line(lines, _("Same driver as:"), ks_json_get_text(original, "source"));
  if (ks_facts_get_state(driver) == KS_STATE_MISSING)
    add_line(lines, _("Found on disk:"), ks_json_get_text(find_elsewhere(self, driver), "path"));
  return g_string_free(lines, FALSE);
}

static void
remedy_driver(const KsDiagnosis *self, KsFinding *finding, const json_t *driver)
{
  const char *source = ks_json_get_text(driver, "source");
  const char *elsewhere = ks_json_get_text(find_elsewhere(self, driver), "path");
  g_autofree char *folder = g_path_get_dirname(elsewhere);

  if (g_str_equal(finding->code, "icd-unreadable"))
    ks_remedy_make_readable(finding, self->facts, source);
  else if (g_str_equal(finding->code, "icd-malformed"))
    ks_remedy_rewrite(finding, self->facts, source, ks_json_get_text(driver, "library"));
  else if (g_str_equal(finding->code, "library-not-found"))
    ks_remedy_search_folder(finding, self->facts, folder);
  else if (g_str_equal(finding->code, "icd-stale") && *elsewhere != '\0')
    ks_remedy_rewrite(finding, self->facts, source, elsewhere);
  else if (!g_str_equal(finding->code, "library-broken") &&
           !g_str_equal(finding->code, "driver-failed"))
    ks_remedy_set_aside(finding, self->facts, source);
}

static void
offer_fixes_for(const KsDiagnosis *self, KsFinding *finding, const json_t *registration)
{
  const char *source = ks_json_get_text(registration, "source");
  /* A file names one driver; the variable may name several. */
  gboolean is_shared = g_str_equal(source, "OCL_ICD_FILENAMES");
  const json_t *fix;
  size_t i;

  json_array_foreach (json_object_get(ks_doctor_part(self, "fixes"), "candidates"), i, fix) {
    if (ks_fact_is(fix, "source", source) &&
        (ks_fact_is(fix, "library", ks_json_get_text(registration, "library")) ||
         !(is_shared || ks_fact_is(fix, "kind", "use-ignored"))))
      ks_doctor_offer_fix(self, finding, fix);
  }
}

static void
check_driver(KsDiagnosis *self, const json_t *driver)
{
  const char *code = find_driver_fault(self, driver);

  if (code == NULL)
    return;

  /* A library is at fault when it crashes, but not for being registered twice. */
  g_autofree char *label = g_str_equal(code, "icd-duplicate")
                               ? g_path_get_basename(ks_json_get_text(driver, "source"))
                               : ks_driver_dup_label(driver);
  g_autofree char *evidence = describe_driver(self, driver);
  KsFinding *finding =
      ks_doctor_attach(self, driver, ks_doctor_raise(self, code, label, "%s", evidence));
  remedy_driver(self, finding, driver);
  offer_fixes_for(self, finding, driver);
}

static void
check_ignored(KsDiagnosis *self, const json_t *ignored)
{
  const json_t *loader = ks_doctor_part(self, "loader");
  const char *source = ks_json_get_text(ignored, "source"),
             *by = ks_json_get_text(loader, "searched_by");
  const char *library = ks_json_get_text(ignored, "library");
  const char *code = ks_fact_is(ignored, "reason", "extension")      ? "icd-extension"
                     : ks_fact_is(ignored, "reason", "variable")     ? "variable-ignored"
                     : ks_fact_is(ignored, "reason", "switched-off") ? "registration-off"
                     : g_str_equal(by, "conda")                      ? "conda-loader"
                                                                     : "icd-other-folder";

  if (ks_fact_find(ks_doctor_part(self, "drivers"), "library", library) != NULL)
    return;

  g_autofree char *label = g_str_equal(code, "registration-off") ? ks_driver_dup_label(ignored)
                                                                 : g_path_get_basename(source);
  KsFinding *finding = ks_doctor_raise(
      self, code, label, _("%s names %s\nThe loader %s looks in %s"), source, library,
      ks_json_get_text(loader, "path"), ks_json_get_text(loader, "searched"));
  if (g_str_equal(code, "conda-loader"))
    ks_remedy_as_user(finding, "conda install -c conda-forge ocl-icd-system",
                      "conda remove ocl-icd-system");
  else if (!g_str_equal(code, "icd-other-folder"))
    ks_remedy_register(finding, self->facts, ks_registration_get_vendor(ignored), library);
  else if (*by != '\0')
    ks_remedy_unset_variable(finding, self->facts, by);
  ks_doctor_attach(self, ignored, ks_doctor_attach(self, ks_subject_software, finding));
  offer_fixes_for(self, finding, ignored);
}

static gboolean
is_fatal(const json_t *part)
{
  return ks_facts_get_state(part) == KS_STATE_CRASHED ||
         ks_facts_get_state(part) == KS_STATE_TIMED_OUT;
}

static void
check_together(KsDiagnosis *self, const json_t *together)
{
  g_autoptr(GString) lines = g_string_new(NULL);
  const json_t *driver;
  size_t i;

  if (!is_fatal(together) || ks_facts_awaits_drivers(self->facts))
    return;
  json_array_foreach (ks_doctor_part(self, "drivers"), i, driver) {
    if (is_fatal(driver))
      return; /* that one is cause enough */
    add_line(lines, _("Registered by:"), ks_json_get_text(driver, "source"));
  }
  add_line(lines, _("Message:"), ks_json_get_text(together, "detail"));
  ks_doctor_attach(self, ks_subject_software,
                   ks_doctor_raise(self, "drivers-conflict", NULL, "%s", lines->str));
}

/* Under WSL, NVML is there only if Windows has NVIDIA's driver. */
static gboolean
sees_no_card(const json_t *nvml)
{
  KsState state = ks_facts_get_state(nvml);

  return nvml != NULL && (state == KS_STATE_OK || state == KS_STATE_FAILED) &&
         json_array_size(json_object_get(nvml, "gpus")) == 0;
}

static void
check_surroundings(KsDiagnosis *self)
{
  const json_t *nvml = ks_doctor_part(self, "nvml"), *pci = ks_doctor_part(self, "pci");
  const json_t *dxg = ks_fact_find(ks_doctor_part(self, "nodes"), "path", "/dev/dxg");
  gboolean has_nvidia = FALSE;

  ks_foreach (KsCard, card, self->cards)
    has_nvidia |= card->vendor_id == KS_VENDOR_NVIDIA;
  if (nvml != NULL && has_nvidia && (is_fatal(nvml) || ks_facts_get_state(nvml) == KS_STATE_FAILED))
    ks_doctor_attach(
        self, nvml,
        ks_doctor_raise(self, "nvml-failed", NULL, "NVML: %s", ks_json_get_text(nvml, "detail")));
  if (pci != NULL && ks_facts_get_state(pci) != KS_STATE_OK &&
      ks_facts_get_state(pci) != KS_STATE_PENDING)
    ks_doctor_attach(
        self, ks_subject_software,
        ks_doctor_raise(self, "pci-unreadable", NULL, "PCI: %s", ks_json_get_text(pci, "detail")));
  if (ks_doctor_system_is(self, "wsl") && sees_no_card(nvml))
    ks_doctor_attach(self, ks_subject_software,
                     ks_doctor_raise(self, "wsl-tcc", NULL,
                                     _("NVML is there, but lists no card\n%s"),
                                     ks_json_get_text(nvml, "detail")));
  else if (ks_doctor_system_is(self, "wsl") && ks_fact_is_false(dxg, "exists"))
    ks_doctor_attach(self, ks_subject_software,
                     ks_doctor_raise(self, "wsl-no-gpu", NULL, _("%s does not exist"), "/dev/dxg"));
}

void
ks_check_software(KsDiagnosis *self)
{
  const json_t *item;
  size_t i;

  check_loader(self, ks_doctor_part(self, "loader"));
  json_array_foreach (ks_doctor_part(self, "drivers"), i, item)
    check_driver(self, item);
  json_array_foreach (ks_doctor_part(self, "ignored"), i, item)
    check_ignored(self, item);
  check_together(self, ks_doctor_part(self, "together"));
  check_surroundings(self);
}
