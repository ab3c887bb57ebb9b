/* The outcome of the CUDA test. Kernels run through OpenCL, so none of this is an error. */
#include "machine/doctor/ks-doctor.h"

/* A card that is hidden, reserved or full could not be tested, which is no fault. */
static const char *const excuses[] = {"CUDA_ERROR_NO_DEVICE", "CUDA_ERROR_DEVICE_UNAVAILABLE",
                                      "CUDA_ERROR_OUT_OF_MEMORY", NULL};

/* `part` is a card, or the whole test, which has no name or address. */
static void
raise_on(KsDiagnosis *self, const json_t *part, const char *code, const char *seen)
{
  g_autofree char *card = g_strdup_printf(_("Device: %s %s"), ks_json_get_text(part, "name"),
                                          ks_json_get_text(part, "address"));

  ks_doctor_attach(
      self, part,
      ks_doctor_raise(self, code, NULL, "%s\n%s", ks_fact_has(part, "name") ? card : "", seen));
}

static void
check_calls(KsDiagnosis *self, const json_t *part)
{
  const char *error = ks_json_get_text(part, "error");

  if (*error == '\0' || g_strv_contains(excuses, error))
    return;

  g_autofree char *seen =
      g_strdup_printf(_("The test failed in %s, with %s."), ks_json_get_text(part, "call"), error);
  raise_on(self, part, g_str_equal(error, "CUDA_ERROR_STUB_LIBRARY") ? "cuda-stub" : "cuda-failed",
           seen);
}

void
ks_check_cuda(KsDiagnosis *self)
{
  const json_t *cuda = ks_doctor_part(self, "cuda"), *card;
  KsState state = ks_facts_get_state(cuda);
  size_t i;

  if (cuda == NULL || state == KS_STATE_MISSING || state == KS_STATE_PENDING)
    return;
  if (state != KS_STATE_OK)
    raise_on(self, cuda, "cuda-crashed", ks_json_get_text(cuda, "detail"));
  check_calls(self, cuda);
  json_array_foreach (json_object_get(cuda, "cards"), i, card) {
    check_calls(self, card);
    if (ks_fact_is_false(card, "correct"))
      raise_on(self, card, "cuda-wrong-answer", _("The test kernel’s output was not as expected."));
  }
}
