/* The fixes of ks-fixes.h: those to offer, and those in use. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"

static const json_t *
get_list(const KsDiagnosis *self, const char *key)
{
  return json_object_get(ks_doctor_part(self, "fixes"), key);
}

static gboolean
is_gain_of(const json_t *fix, const json_t *gain, const KsCard *card)
{
  const json_t *platform =
      json_array_get(json_object_get(fix, "platforms"), ks_json_get_int(gain, "platform"));
  const json_t *device =
      json_array_get(json_object_get(platform, "devices"), ks_json_get_int(gain, "device"));
  gboolean is_cpu = strstr(ks_json_get_text(device, "CL_DEVICE_TYPE"), "_CPU") != NULL;

  if (card == NULL || is_cpu)
    return card == NULL && is_cpu;
  if (ks_fact_has(gain, "uuid") &&
      g_str_has_suffix(ks_json_get_text(card->nvml, "uuid"), ks_json_get_text(gain, "uuid")))
    return TRUE;
  if (ks_fact_has(gain, "address"))
    return ks_fact_is(gain, "address", card->address);
  return ks_json_get_int(device, "CL_DEVICE_VENDOR_ID") == card->vendor_id;
}

/* A scheduler's choice of cards is never overridden, whatever was tried. */
static gboolean
may_offer(const KsDiagnosis *self, const json_t *fix)
{
  return ks_json_get_bool(fix, "worked") && ks_fact_has(fix, "id") &&
         !(ks_doctor_system_is(self, "scheduler") && ks_fact_is(fix, "kind", "unset-variable") &&
           !ks_fact_is(fix, "vendor", "pocl"));
}

const json_t *
ks_doctor_find_fix(const KsDiagnosis *self, const KsCard *card)
{
  const json_t *fix, *gain;
  size_t i, j;

  json_array_foreach (get_list(self, "candidates"), i, fix) {
    json_array_foreach (json_object_get(fix, "gained"), j, gain) {
      if (may_offer(self, fix) && is_gain_of(fix, gain, card))
        return fix;
    }
  }
  return NULL;
}

/* The command that does for every program what the fix does for Kernelscope. */
static void
set_command(const KsDiagnosis *self, KsFinding *finding, const json_t *fix)
{
  const char *library = ks_json_get_text(fix, "library"),
             *variable = ks_json_get_text(fix, "variable");

  if (ks_fact_is(fix, "kind", "set-variable"))
    ks_remedy_set_variable(finding, variable, ks_json_get_text(fix, "value"));
  else if (ks_fact_is(fix, "kind", "unset-variable"))
    ks_remedy_unset_variable(finding, self->facts, variable);
  else if (ks_fact_is(fix, "kind", "search-path"))
    ks_remedy_search_folder(finding, self->facts, ks_json_get_text(fix, "folder"));
  else if (ks_fact_is(fix, "kind", "replace-icd"))
    ks_remedy_rewrite(finding, self->facts, ks_json_get_text(fix, "source"), library);
  else
    ks_remedy_register(finding, self->facts, ks_registration_get_vendor(fix), library);
}

void
ks_doctor_offer_fix(const KsDiagnosis *self, KsFinding *finding, const json_t *fix)
{
  /* Another registration would not help a loader that looks elsewhere, or may not look. */
  static const char *const keep_command[] = {"conda-loader",     "icd-other-folder",
                                             "vendors-variable", "vendors-unreadable",
                                             "icd-unreadable",   NULL};

  if (!may_offer(self, fix) || finding->fix_id != NULL)
    return;
  finding->fix_id = ks_json_dup_text(fix, "id");
  finding->is_proven = TRUE;
  if (!g_strv_contains(keep_command, finding->code))
    set_command(self, finding, fix);
}

static KsFinding *
raise_on_fix(KsDiagnosis *self, const char *code, const json_t *fix)
{
  g_autofree char *name = g_path_get_basename(ks_json_get_text(fix, "library"));
  g_auto(GStrv) changes = ks_json_dup_strv(fix, "environment");
  g_autofree char *lines = g_strjoinv("\n", changes);

  return ks_doctor_attach(self, ks_subject_software,
                          ks_doctor_raise(self, code, name, _("Fix: %s\nLibrary: %s\n%s"),
                                          ks_json_get_text(fix, "id"),
                                          ks_json_get_text(fix, "library"), lines));
}

static void
show_applied(KsDiagnosis *self, const json_t *fix)
{
  const char *id = ks_json_get_text(fix, "id");
  const json_t *driver = ks_fact_find(ks_doctor_part(self, "drivers"), "fix", id);
  KsFinding *finding = raise_on_fix(self, "fix-applied", fix);

  ks_set_string(&finding->fix_id, id);
  finding->is_fix_applied = TRUE;
  set_command(self, finding, fix);
  if (driver != NULL)
    ks_doctor_attach(self, driver, finding);
  ks_foreach (KsDriverDevice, offer, self->offers) {
    if (offer->driver == driver)
      ks_doctor_attach(self, offer, finding);
  }
}

static gboolean
is_offered(const KsDiagnosis *self, const json_t *fix)
{
  ks_foreach (KsFinding, finding, self->findings) {
    if (finding->fix_id != NULL && ks_fact_is(fix, "id", finding->fix_id))
      return TRUE;
  }
  return FALSE;
}

void
ks_check_fixes(KsDiagnosis *self)
{
  const json_t *fixes = ks_doctor_part(self, "fixes"), *fix;
  size_t i;

  if (fixes != NULL && ks_facts_get_state(fixes) == KS_STATE_FAILED)
    ks_doctor_attach(
        self, ks_subject_software,
        ks_doctor_raise(self, "fixes-unreadable", NULL, "%s", ks_json_get_text(fixes, "detail")));
  json_array_foreach (get_list(self, "applied"), i, fix)
    show_applied(self, fix);
  json_array_foreach (get_list(self, "candidates"), i, fix) {
    if (may_offer(self, fix) && !is_offered(self, fix))
      ks_doctor_offer_fix(self, raise_on_fix(self, "fix-available", fix), fix);
  }
}
