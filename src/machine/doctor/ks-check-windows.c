/* The links that differ on Windows, and what concerns a whole Windows machine. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"
#include "machine/facts/ks-mode.h"

#define PROBLEM_NOT_CONFIGURED 1
#define PROBLEM_NO_DRIVER 28
#define ADAPTER_TYPE_TCC 2
#define WATCHDOG_BUG_CHECK 1

static const char *
find_driver_fault(const json_t *adapter)
{
  gint64 problem = ks_json_get_int(adapter, "problem");

  if (ks_json_get_bool(adapter, "needs_restart"))
    return "restart-needed";
  if (g_ascii_strcasecmp(ks_json_get_text(adapter, "driver"), "BasicDisplay") == 0)
    return "basic-display";
  if (problem == PROBLEM_NOT_CONFIGURED || problem == PROBLEM_NO_DRIVER)
    return "driver-missing";
  if (problem != 0)
    return "problem-code";
  return ks_fact_has(adapter, "driver") ? NULL : "driver-missing";
}

void
ks_check_windows_driver(KsExam *exam)
{
  const KsCard *card = exam->card;
  const char *service = ks_json_get_text(card->pci, "driver");
  const char *code = exam->is_proven || card->pci == NULL || card->offers->len > 0
                         ? NULL
                         : find_driver_fault(card->pci);
  gint64 problem = ks_json_get_int(card->pci, "problem");
  g_autofree char *state = problem != 0 ? ks_problem_code_describe(problem) : NULL;

  ks_exam_set(exam, KS_CHECK_PASSED, service);
  if (code != NULL)
    ks_exam_fail(exam,
                 ks_doctor_raise(exam->diagnosis, code, state,
                                 _("Card %04x:%04x at %s\nDriver: %s %s\nProblem: %s"),
                                 card->vendor_id, (guint)ks_json_get_int(card->pci, "device_id"),
                                 card->address, *service != '\0' ? service : _("none"),
                                 ks_json_get_text(card->pci, "driver_version"),
                                 state != NULL ? state : _("none")));
}

void
ks_check_not_on_windows(KsExam *exam)
{
  ks_exam_set(exam, KS_CHECK_PASSED, _("Not required on Windows"));
}

static KsFinding *
raise_on_mode(const KsExam *exam, const char *code, const char *name)
{
  const KsCard *card = exam->card;
  const char *now = ks_card_get_mode(card), *next = ks_card_get_next_mode(card);

  return ks_doctor_raise(
      exam->diagnosis, code, name, _("Card at %s\nMode now: %s\nAfter a restart: %s\nDisplay: %s"),
      card->address, *now != '\0' ? now : _("unknown"), *next != '\0' ? next : _("unknown"),
      ks_card_has_display(card) ? _("yes") : _("none"));
}

static KsFinding *
raise_pending(const KsExam *exam)
{
  const char *next = ks_card_get_next_mode(exam->card);

  return g_str_equal(ks_card_get_mode(exam->card), next)
             ? NULL
             : raise_on_mode(exam, "mode-pending", next);
}

static void
blame_old_card(KsExam *exam)
{
  const json_t *adapter = exam->card->pci;
  const char *key = ks_card_get_registry_key(exam->card);
  g_autofree char *was = g_strdup_printf("%u", (guint)ks_json_get_int(adapter, "adapter_type"));
  gboolean is_set = json_object_get(adapter, "adapter_type") != NULL;
  KsFinding *finding = ks_doctor_raise(
      exam->diagnosis, "tcc-by-hand", NULL, _("Card at %s\nIts key: %s\nAdapterType now: %s"),
      exam->card->address, key != NULL ? key : _("unknown"), is_set ? was : _("not set"));

  ks_exam_fail(exam, finding);
  if (key == NULL)
    return;

  g_autofree char *command =
      g_strdup_printf("reg add \"%s\" /v AdapterType /t REG_DWORD /d %d", key, ADAPTER_TYPE_TCC);
  g_autofree char *way_back =
      is_set ? g_strdup_printf("reg add \"%s\" /v AdapterType /t REG_DWORD /d %s", key, was)
             : g_strdup_printf("reg delete \"%s\" /v AdapterType", key);
  ks_remedy_as_root(finding, exam->diagnosis->facts, command, way_back, ks_mode_by_hand_risk);
}

gboolean
ks_exam_blame_mode(KsExam *exam)
{
  const KsCard *card = exam->card;
  KsFinding *pending = raise_pending(exam);
  const char *code = NULL;

  if (pending != NULL)
    return ks_exam_fail(exam, pending) != NULL;
  if (g_str_equal(ks_card_get_mode(card), "MCDM"))
    return FALSE;

  switch (ks_mode_judge(exam->diagnosis->facts, card, "TCC")) {
  case KS_MODE_ALLOWED:
    code = "needs-tcc";
    break;
  case KS_MODE_CONSUMER:
    code = "tcc-unsupported";
    break;
  case KS_MODE_HAS_DISPLAY:
    code = "drives-display";
    break;
  case KS_MODE_ONLY_DISPLAY:
    code = "only-display";
    break;
  case KS_MODE_BY_HAND:
    if (ks_json_get_int(card->pci, "adapter_type") == ADAPTER_TYPE_TCC)
      return FALSE;
    blame_old_card(exam);
    return TRUE;
  default:
    return FALSE;
  }
  return ks_exam_fail(exam, raise_on_mode(exam, code, NULL)) != NULL;
}

/* Before 3.0.3, the loader gave up on the devices' own keys once a WDDM card had named a driver. */
static gboolean
is_old_loader(const json_t *loader)
{
  g_auto(GStrv) parts = g_strsplit(ks_json_get_text(loader, "version"), ".", 4);
  guint64 version = 0;

  for (guint i = 0; i < 3 && g_strv_length(parts) >= 3; i++)
    version = version << 16 | (guint16)g_ascii_strtoull(parts[i], NULL, 10);
  return version != 0 && version < (G_GUINT64_CONSTANT(3) << 32 | 3);
}

static gboolean
is_outside_wddm(const KsCard *card)
{
  return g_str_equal(ks_card_get_mode(card), "TCC") || g_str_equal(ks_card_get_mode(card), "MCDM");
}

/* A WDDM card of the same make brings the driver in, and with it this card. */
static gboolean
is_missed_by_old_loader(const KsExam *exam)
{
  gboolean other_make_draws = FALSE;

  ks_foreach (KsCard, other, exam->diagnosis->cards) {
    if (is_outside_wddm(other) || !ks_fact_has(other->pci, "opencl_driver"))
      continue;
    if (other->vendor_id == exam->card->vendor_id)
      return FALSE;
    other_make_draws = TRUE;
  }
  return other_make_draws && is_outside_wddm(exam->card) &&
         ks_json_get_bool(((KsDriverDevice *)exam->card->offers->pdata[0])->driver, "per_device");
}

void
ks_exam_note_mode(KsExam *exam)
{
  const json_t *loader = ks_doctor_part(exam->diagnosis, "loader");
  KsFinding *pending = raise_pending(exam);

  if (pending != NULL)
    ks_exam_add(exam, pending);
  if (is_old_loader(loader) && is_missed_by_old_loader(exam))
    ks_exam_add(exam, ks_doctor_raise(exam->diagnosis, "loader-too-old", NULL,
                                      _("%s is version %s\nThe card at %s is in %s mode"),
                                      ks_json_get_text(loader, "path"),
                                      ks_json_get_text(loader, "version"), exam->card->address,
                                      ks_card_get_mode(exam->card)));
}

void
ks_check_windows(KsDiagnosis *self)
{
  const json_t *system = ks_doctor_part(self, "system");

  if (ks_fact_has(system, "compatibility_pack"))
    ks_doctor_attach(self, ks_subject_software,
                     ks_doctor_raise(self, "compatibility-pack", NULL, "%s",
                                     ks_json_get_text(system, "compatibility_pack")));
  if (ks_json_get_int(json_object_get(system, "watchdog"), "level") == WATCHDOG_BUG_CHECK)
    ks_doctor_attach(self, ks_subject_software,
                     ks_doctor_raise(self, "watchdog-crashes", NULL, "TdrLevel=1"));
}
