/* Why a driver that loads does not offer a card, or the CPU. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"

static const struct {
  guint vendor_id;
  const char *name;
} hiding[] = {
    {KS_VENDOR_NVIDIA, "CUDA_VISIBLE_DEVICES"}, {KS_VENDOR_AMD, "ROCR_VISIBLE_DEVICES"},
    {KS_VENDOR_AMD, "GPU_DEVICE_ORDINAL"},      {KS_VENDOR_AMD, "HIP_VISIBLE_DEVICES"},
    {KS_VENDOR_AMD, "CUDA_VISIBLE_DEVICES"},    {KS_VENDOR_INTEL, "ZE_AFFINITY_MASK"},
};

static gboolean
has_running(const KsDiagnosis *self, const char *vendor)
{
  const json_t *driver;
  size_t i;

  json_array_foreach (ks_doctor_part(self, "drivers"), i, driver) {
    if (ks_facts_get_state(driver) == KS_STATE_OK &&
        g_str_equal(ks_registration_get_vendor(driver), vendor))
      return TRUE;
  }
  return FALSE;
}

/* A list that asks for the first card cannot be why the driver offers none at all. */
static gboolean
can_hide(const KsExam *exam, const char *value)
{
  ks_foreach (KsCard, card, exam->diagnosis->cards) {
    if (card->vendor_id == exam->card->vendor_id && card->offers->len > 0)
      return TRUE;
  }
  return *value != '0';
}

static const char *
find_hiding_variable(const KsExam *exam)
{
  if (exam->fix != NULL)
    return ks_fact_is(exam->fix, "kind", "unset-variable") ? ks_json_get_text(exam->fix, "variable")
                                                           : NULL;
  if (exam->card->vendor_id == KS_VENDOR_AMD && !has_running(exam->diagnosis, "amd"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(hiding); i++) {
    const char *value = ks_doctor_variable(exam->diagnosis, hiding[i].name);

    if (hiding[i].vendor_id == exam->card->vendor_id && value != NULL && can_hide(exam, value))
      return hiding[i].name;
  }
  return NULL;
}

static KsFinding *
raise_on_variable(KsDiagnosis *self, const char *code, const char *name)
{
  const char *value = ks_doctor_variable(self, name);

  if (value != NULL && *value == '\0')
    return ks_doctor_raise(self, code, name, _("%s is set, but empty"), name);
  return value != NULL ? ks_doctor_raise(self, code, name, "%s=%s", name, value)
                       : ks_doctor_raise(self, code, name, _("%s is not set"), name);
}

static void
blame_variable(KsExam *exam, const char *name)
{
  KsDiagnosis *self = exam->diagnosis;

  if (ks_doctor_system_is(self, "scheduler"))
    ks_exam_excuse(exam, raise_on_variable(self, "not-allotted", name));
  else
    ks_remedy_unset_variable(
        ks_exam_fail(exam, raise_on_variable(self, "hidden-by-variable", name)), self->facts, name);
}

static void
blame_unset(KsExam *exam, const char *code, const char *name, const char *value)
{
  ks_remedy_set_variable(ks_exam_fail(exam, raise_on_variable(exam->diagnosis, code, name)), name,
                         value);
}

static gboolean
lacks(const KsExam *exam, const char *name, const char *value)
{
  const char *now = ks_doctor_variable(exam->diagnosis, name);

  if (exam->fix != NULL)
    return ks_fact_is(exam->fix, "variable", name);
  return now == NULL || strstr(now, value) == NULL;
}

static gboolean
is_polaris(const KsCard *card)
{
  gint64 id = ks_json_get_int(card->pci, "device_id");

  return card->vendor_id == KS_VENDOR_AMD &&
         ((id >= 0x67c0 && id <= 0x67ff) || (id >= 0x6980 && id <= 0x699f) || id == 0x6fdf);
}

static void
blame_on_windows(KsExam *exam)
{
  const KsCard *card = exam->card;

  if (!ks_exam_blame_mode(exam))
    ks_exam_fail(exam,
                 ks_doctor_raise(exam->diagnosis, "not-offered", NULL,
                                 _("Card %04x:%04x at %s\nDriver %s"), card->vendor_id,
                                 (guint)ks_json_get_int(card->pci, "device_id"), card->address,
                                 ks_json_get_text(card->pci, "driver_version")));
}

void
ks_check_offered(KsExam *exam)
{
  KsDiagnosis *self = exam->diagnosis;
  const KsCard *card = exam->card;

  if (card->offers->len > 0) {
    g_autoptr(GString) names = g_string_new(NULL);

    ks_foreach (KsDriverDevice, offer, card->offers)
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", offer->device->runtime);
    ks_exam_set(exam, KS_CHECK_PASSED, names->str);
    if (ks_facts_are_of_windows(self->facts))
      ks_exam_note_mode(exam);
    return;
  }

  const char *variable = find_hiding_variable(exam);
  const char *mesa_name = card->vendor_id == KS_VENDOR_AMD ? "radeonsi" : "iris";
  int suspends = (int)ks_json_get_int(ks_doctor_part(self, "system"), "suspends");
  if (variable != NULL)
    blame_variable(exam, variable);
  else if (ks_facts_are_of_windows(self->facts))
    blame_on_windows(exam);
  else if (is_polaris(card) && has_running(self, "amd") && lacks(exam, "ROC_ENABLE_PRE_VEGA", "1"))
    blame_unset(exam, "amd-pre-vega", "ROC_ENABLE_PRE_VEGA", "1");
  else if (card->vendor_id != KS_VENDOR_NVIDIA && has_running(self, "rusticl") &&
           lacks(exam, "RUSTICL_ENABLE", mesa_name))
    blame_unset(exam, "rusticl-disabled", "RUSTICL_ENABLE", mesa_name);
  else if (card->vendor_id == KS_VENDOR_NVIDIA && ks_doctor_system_is(self, "wsl"))
    ks_exam_fail(exam, ks_doctor_raise(self, "wsl-no-opencl", NULL, "Linux %s",
                                       ks_doctor_system(self, "kernel")));
  else if (card->vendor_id == KS_VENDOR_NVIDIA && suspends > 0)
    ks_exam_fail(exam, ks_doctor_raise(self, "after-suspend", NULL,
                                       _("Times asleep since the computer started: %d"), suspends));
  else
    ks_exam_fail(exam,
                 ks_doctor_raise(self, "not-offered", NULL, _("Card %04x:%04x at %s\nLinux %s"),
                                 card->vendor_id, (guint)ks_json_get_int(card->pci, "device_id"),
                                 card->address, ks_doctor_system(self, "kernel")));
}

/* The fault of the loader or of PoCL's registration, where that is why the CPU is not offered. */
static KsFinding *
find_cpu_fault(const KsDiagnosis *self)
{
  const json_t *driver;
  size_t i;

  json_array_foreach (ks_doctor_part(self, "drivers"), i, driver) {
    if (g_str_equal(ks_registration_get_vendor(driver), "pocl") &&
        ks_facts_get_state(driver) != KS_STATE_OK)
      return ks_doctor_first(self, driver);
  }
  return ks_doctor_first(self, ks_doctor_part(self, "loader"));
}

static KsFinding *
blame_no_cpu(KsDiagnosis *self)
{
  KsFinding *finding = find_cpu_fault(self);

  if (finding != NULL)
    return finding;
  if (has_running(self, "pocl") && ks_doctor_variable(self, "POCL_DEVICES") != NULL) {
    finding = raise_on_variable(self, "hidden-by-variable", "POCL_DEVICES");
    finding->severity = KS_SEVERITY_WARNING;
    ks_remedy_unset_variable(finding, self->facts, "POCL_DEVICES");
  } else {
    finding =
        ks_doctor_raise(self, "no-cpu-runtime", NULL, _("No driver in %s offers a CPU device"),
                        ks_json_get_text(ks_doctor_part(self, "loader"), "searched"));
    ks_remedy_install(finding, self->facts, KS_PACKAGE_POCL);
  }
  return finding;
}

void
ks_check_cpu(KsDiagnosis *self)
{
  gboolean anything_works = FALSE;
  KsFinding *finding = NULL;

  ks_foreach (KsDriverDevice, offer, self->offers) {
    if (offer->device->kind == KS_DEVICE_CPU && ks_driver_device_works(offer))
      return;
    if (offer->device->kind == KS_DEVICE_CPU)
      finding = ks_doctor_first(self, offer);
    anything_works |= ks_driver_device_works(offer);
  }
  if (ks_facts_awaits_drivers(self->facts))
    return;
  finding = ks_doctor_attach(self, ks_subject_cpu, finding != NULL ? finding : blame_no_cpu(self));
  if (!anything_works)
    finding->severity = KS_SEVERITY_ERROR;
  ks_doctor_offer_fix(self, finding, ks_doctor_find_fix(self, NULL));
}
