/* Whether this user, job or container may reach the card's device files. */
#include "machine/doctor/ks-doctor.h"
#include "machine/doctor/ks-remedy.h"

static gboolean
has_driver_of(const KsExam *exam, const char *vendor)
{
  return ks_fact_find(ks_doctor_part(exam->diagnosis, "drivers"), "vendor", vendor) != NULL;
}

static gboolean
is_needed(const KsExam *exam, const json_t *node)
{
  const char *path = ks_json_get_text(node, "path");
  gboolean is_nvidia = exam->card->vendor_id == KS_VENDOR_NVIDIA &&
                       !ks_fact_is(exam->card->pci, "driver", "nouveau");

  if (ks_doctor_system_is(exam->diagnosis, "wsl"))
    return g_str_equal(path, "/dev/dxg");
  if (g_str_equal(path, "/dev/kfd")) /* Mesa does without it */
    return ks_fact_is(exam->card->pci, "driver", "amdgpu") && has_driver_of(exam, "amd");
  if (g_str_equal(path, "/dev/nvidiactl") || g_str_equal(path, "/dev/nvidia-uvm"))
    return is_nvidia;
  return ks_fact_has(node, "address") && ks_fact_is(node, "address", exam->card->address) &&
         g_str_has_prefix(path, "/dev/nvidia") == is_nvidia;
}

/* NVIDIA's OpenCL driver makes this file when it first loads, so it is due only after that. */
static gboolean
is_not_due(const KsExam *exam, const json_t *node)
{
  return ks_fact_is(node, "path", "/dev/nvidia-uvm") && ks_fact_is_false(node, "exists") &&
         !has_driver_of(exam, "nvidia");
}

/* Whether the system reaches some other card, which shows that this one was left out on purpose. */
static gboolean
reaches_another_card(const KsExam *exam)
{
  ks_foreach (KsCard, card, exam->diagnosis->cards) {
    if (card != exam->card && (card->offers->len > 0 || card->nvml != NULL))
      return TRUE;
  }
  return FALSE;
}

static const char *
find_fault(const KsExam *exam, const json_t *node)
{
  const KsDiagnosis *self = exam->diagnosis;
  gboolean is_missing = ks_fact_is_false(node, "exists");
  gboolean is_blocked = ks_fact_is(node, "error", "blocked");
  gboolean is_boxed =
      ks_doctor_system_is(self, "container") || ks_doctor_system_is(self, "flatpak");

  if (is_blocked && ks_doctor_system_is(self, "scheduler"))
    return "not-allotted";
  if ((is_missing || is_blocked) && is_boxed)
    return exam->card->nvml == NULL && reaches_another_card(exam) ? "not-allotted"
                                                                  : "container-no-device";
  if (is_missing)
    return ks_fact_is(node, "path", "/dev/nvidia-uvm") ? "uvm-missing" : "node-missing";
  if (is_blocked)
    return "node-blocked";
  if (!ks_fact_is(node, "error", "denied"))
    return "node-failed";
  return ks_json_get_bool(node, "joined") && ks_fact_is_false(node, "in_group") ? "login-needed"
                                                                                : "node-denied";
}

static gboolean
would_joining_help(const KsDiagnosis *self, const json_t *node)
{
  guint64 mode = g_ascii_strtoull(ks_json_get_text(node, "mode"), NULL, 8);

  return (mode & 060) == 060 && ks_json_get_int(node, "group") != 0 &&
         ks_fact_has(node, "group_name") && !ks_json_get_bool(node, "in_group") &&
         !ks_doctor_system_is(self, "container");
}

static void
blame_node(KsExam *exam, const json_t *node)
{
  KsDiagnosis *self = exam->diagnosis;
  const char *code = find_fault(exam, node), *path = ks_json_get_text(node, "path");
  const char *group = ks_json_get_text(node, "group_name");
  KsFinding *finding =
      ks_fact_is_false(node, "exists")
          ? ks_doctor_raise(self, code, path, _("%s does not exist"), path)
          : ks_doctor_raise(self, code, path, _("%s does not open (%s)\nMode %s, group %d %s"),
                            path, ks_json_get_text(node, "error"), ks_json_get_text(node, "mode"),
                            (int)ks_json_get_int(node, "group"), group);

  ks_set_string(&exam->check->note, path);
  if (g_str_equal(code, "not-allotted"))
    ks_exam_excuse(exam, finding);
  else
    ks_exam_fail(exam, finding);
  if (g_str_equal(code, "node-denied") && would_joining_help(self, node))
    ks_remedy_join_group(finding, self->facts, group);
}

void
ks_check_device_files(KsExam *exam)
{
  g_autoptr(GString) open = g_string_new(NULL);
  gboolean is_unsure = FALSE;
  const json_t *node;
  size_t i;

  json_array_foreach (ks_doctor_part(exam->diagnosis, "nodes"), i, node) {
    if (!is_needed(exam, node) || is_not_due(exam, node))
      continue;
    if (ks_json_get_bool(node, "opens")) {
      g_string_append_printf(open, "%s%s", open->len > 0 ? ", " : "",
                             ks_json_get_text(node, "path"));
    } else if (!exam->is_proven &&
               (ks_fact_is_false(node, "exists") || ks_fact_is_false(node, "opens"))) {
      blame_node(exam, node);
      return;
    } else {
      is_unsure = TRUE;
    }
  }
  if (exam->is_proven || (open->len > 0 && !is_unsure))
    ks_exam_set(exam, KS_CHECK_PASSED, open->str);
  else
    ks_exam_set(exam, KS_CHECK_UNKNOWN, _("The files could not be checked"));
}
