/* The last link: whether a device that is offered builds and runs the test kernel. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"

/* NVML's compute modes. 0 is the default, and the others are exclusive. */
#define COMPUTE_PROHIBITED 2
#define MAX_LOG_CHARACTERS 600

static gboolean
passed_test(const KsDriverDevice *offer)
{
  return ks_facts_get_state(offer->test) == KS_STATE_OK;
}

gboolean
ks_driver_device_works(const KsDriverDevice *offer)
{
  return offer->is_usable && (offer->test == NULL || passed_test(offer) ||
                              ks_facts_get_state(offer->test) == KS_STATE_PENDING);
}

gboolean
ks_driver_has_devices(const json_t *driver)
{
  const json_t *platform;
  size_t i;

  json_array_foreach (json_object_get(driver, "platforms"), i, platform) {
    if (json_array_size(json_object_get(platform, "devices")) > 0)
      return TRUE;
  }
  return FALSE;
}

static const char *
find_fault(const KsDriverDevice *offer, gint64 compute_mode)
{
  gboolean is_available = ks_json_get_bool(offer->properties, "CL_DEVICE_AVAILABLE");

  if (compute_mode != 0 && (!is_available || ks_fact_is(offer->test, "stage", "context")))
    return compute_mode == COMPUTE_PROHIBITED ? "compute-prohibited" : "compute-busy";
  if (!is_available)
    return "device-unavailable";
  if (!ks_json_get_bool(offer->properties, "CL_DEVICE_COMPILER_AVAILABLE"))
    return "no-compiler";
  if (ks_fact_is(offer->test, "stage", "context"))
    return "context-failed";
  if (ks_fact_is(offer->test, "stage", "build"))
    return ks_fact_is(offer->driver, "vendor", "clover") ? "clover-cannot-build" : "build-failed";
  return ks_fact_is(offer->test, "stage", "answer") ? "wrong-answer" : "run-failed";
}

static void
check_offer(KsDiagnosis *self, const KsDriverDevice *offer, const KsCard *card)
{
  if (ks_driver_device_works(offer))
    return;

  gint64 mode = card != NULL ? ks_json_get_int(card->nvml, "compute_mode") : 0;
  const char *log = ks_json_get_text(offer->test, "log");
  g_autofree char *start =
      g_utf8_substring(log, 0, MIN(g_utf8_strlen(log, -1), MAX_LOG_CHARACTERS));
  KsFinding *finding =
      ks_doctor_raise(self, find_fault(offer, mode), offer->device->runtime,
                      _("Device: %s %s\nRegistered by: %s\n%s\n%s"), offer->device->name,
                      card != NULL ? card->address : "", ks_json_get_text(offer->driver, "source"),
                      ks_json_get_text(offer->test, "detail"), start);

  if (card != NULL && g_str_has_prefix(finding->code, "compute-"))
    ks_remedy_share_card(finding, self->facts, card->address, mode == COMPUTE_PROHIBITED);
  ks_doctor_attach(self, offer, finding);
}

void
ks_check_offers(KsDiagnosis *self)
{
  ks_foreach (KsCard, card, self->cards) {
    ks_foreach (KsDriverDevice, offer, card->offers)
      check_offer(self, offer, card);
  }
  ks_foreach (KsDriverDevice, offer, self->offers) {
    if (offer->device->kind == KS_DEVICE_CPU)
      check_offer(self, offer, NULL);
  }
}

void
ks_check_test_kernel(KsExam *exam)
{
  const KsCard *card = exam->card;
  gint64 mode = ks_json_get_int(card->nvml, "compute_mode");

  if (!exam->report->works) {
    ks_exam_fail(exam, ks_doctor_first(exam->diagnosis, card->offers->pdata[0]));
    return;
  }
  if (mode != 0 && mode != COMPUTE_PROHIBITED)
    ks_exam_add(exam,
                ks_doctor_raise(exam->diagnosis, "compute-exclusive", NULL,
                                _("NVML reports an exclusive compute mode for %s"), card->address));

  ks_exam_set(exam, KS_CHECK_UNKNOWN, _("Not run"));
  ks_foreach (KsDriverDevice, offer, card->offers) {
    if (passed_test(offer)) {
      ks_exam_set(exam, KS_CHECK_PASSED, offer->device->runtime);
      return;
    }
    if (ks_facts_get_state(offer->test) == KS_STATE_PENDING)
      ks_exam_set(exam, KS_CHECK_CHECKING, "");
  }
}
