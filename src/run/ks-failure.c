#include "run/ks-failure.h"

#include "base/ks-shortage.h"
#include "base/ks-text.h"
#include "run/ks-watchdog.h"

/* The shortest that systems let a kernel hold a card that drives a display. */
#define RESET_SECONDS 1.8

/* What AMD's, Intel's and Mesa's drivers print as they give up. */
#define RESET_WORDS "GPU hang|GPU reset|context is lost|device.lost"

#define new_error(code, ...) g_error_new(KS_ERROR, (code), __VA_ARGS__)

const char *
ks_language_advise_tracing(KsLanguage language)
{
  return language == KS_LANGUAGE_CUDA
             ? _("To look for the line, export the project and run it under NVIDIA’s "
                 "compute-sanitizer.")
             : _("To look for the line, try Check Kernel.");
}

gboolean
ks_failure_check_disks(const KsDevice *device, gboolean is_cold, GError **error)
{
  if (device->route == KS_ROUTE_NATIVE || device->host.name != NULL)
    return TRUE;
  if (is_cold || g_strcmp0(device->platform, KS_POCL_PLATFORM) != 0)
    return ks_shortage_check_folder(g_get_tmp_dir(), "TMPDIR", error);

  /* Other drivers do without a cache that they cannot write. PoCL compiles in it. */
  g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "pocl", NULL);
  const char *chosen = g_getenv("POCL_CACHE_DIR");
  return ks_shortage_check_folder(chosen != NULL ? chosen : usual, "POCL_CACHE_DIR", error);
}

static GError *
explain_silence(const KsFailure *failure)
{
  g_autofree char *limit = ks_format_seconds(failure->timeout);
  g_autofree char *busy = ks_format_seconds(failure->busy);

  if (failure->stage == KS_STAGE_EXECUTING)
    return new_error(KS_ERROR_TIMED_OUT,
                     _("The kernel timed out: it was still running on %s after the time limit of "
                       "%s, and was stopped. Look for an endless loop or a write out of bounds, or "
                       "raise the time limit."),
                     failure->label, limit);
  if (failure->stage == KS_STAGE_COPYING)
    return new_error(
        KS_ERROR_CRASHED,
        _("The kernel ended on %s, but the driver then gave no answer for %s. The usual "
          "cause is a write out of bounds that damaged it: check the kernel’s indices, "
          "the buffers’ sizes and the number of threads."),
        failure->label, busy);
  return new_error(KS_ERROR_TIMED_OUT,
                   _("The driver had not started the kernel on %s after %s, and was stopped. Try "
                     "another device, or simplify the kernel."),
                   failure->label, busy);
}

/* Where the limit is known, ks_watchdog_explain() judges by that. */
static gboolean
looks_like_reset(const KsFailure *failure)
{
  g_autofree char *printed = ks_worker_dup_output(failure->worker, NULL);

  return failure->device->kind != KS_DEVICE_CPU && failure->device->watchdog <= 0 &&
         (g_regex_match_simple(RESET_WORDS, printed, G_REGEX_CASELESS, 0) ||
          (failure->stage == KS_STAGE_EXECUTING && failure->busy >= RESET_SECONDS));
}

/* The driver prints a line for each thread that fails. */
static GError *
explain_assertion(const KsFailure *failure)
{
  g_autofree char *printed = ks_worker_dup_output(failure->worker, NULL);
  g_auto(GStrv) parts = g_regex_split_simple("Assertion `(.*)` failed", printed, G_REGEX_RAW, 0);

  return new_error(KS_ERROR_CRASHED,
                   _("The kernel stopped on %s at assert(%s). Check its inputs and its sizes."),
                   failure->label, g_strv_length(parts) > 1 ? parts[1] : "…");
}

static GError *
explain_crash(const KsFailure *failure, const char *how)
{
  g_autofree char *busy = ks_format_seconds(failure->busy);
  KsEnding ending = ks_worker_get_ending(failure->worker);
  GError *shortage = NULL;

  if (ending == KS_ENDING_KILLED)
    return new_error(KS_ERROR_CRASHED,
                     _("The run on %s was ended from outside (%s). The usual cause is a limit on "
                       "memory, time or files that the system sets."),
                     failure->label, how);
  if (ending == KS_ENDING_GAVE_UP && failure->stage != KS_STAGE_COPYING &&
      !ks_failure_check_disks(failure->device, failure->is_cold, &shortage))
    return shortage;
  if (failure->stage == KS_STAGE_SETTING_UP)
    return new_error(KS_ERROR_CRASHED,
                     _("The driver crashed on %s before the kernel started (%s). It may lack "
                       "memory: use smaller data, or try another device."),
                     failure->label, how);
  /* CUDA names the fault, where OpenCL has one status for all. */
  gboolean is_named = g_str_has_prefix(how, "CUDA_ERROR_");
  if (is_named && strstr(how, "TIMEOUT") != NULL)
    return g_error_new(KS_WATCHDOG_ERROR, KS_WATCHDOG_RESET,
                       _("The system stopped the kernel on %s after %s, as it does when one holds "
                         "the card for too long (%s). %s"),
                       failure->label, busy, how, ks_watchdog_get_advice());
  if (is_named && strstr(how, "ASSERT") != NULL)
    return explain_assertion(failure);
  if (!is_named && looks_like_reset(failure))
    return new_error(
        KS_ERROR_OPENCL,
        _("The driver probably reset %s: it stopped the kernel after %s (%s). Systems "
          "do that to a card that stays busy for long. Use smaller data, or split the "
          "work into rounds; if a short run fails too, look for an index outside a buffer."),
        failure->label, busy, how);
  if (!is_named && ending == KS_ENDING_NONE)
    return new_error(KS_ERROR_CRASHED,
                     _("The driver stopped the kernel on %s (%s), and does not say why. It does "
                       "that when the device is reset or lacks resources, and after an index "
                       "outside a buffer, which Check Kernel can find in an OpenCL kernel."),
                     failure->label, how);
  return new_error(KS_ERROR_CRASHED,
                   _("The kernel crashed on %s (%s). The usual cause is reading or writing out of "
                     "bounds: check its indices, the buffers’ sizes and the number of threads."),
                   failure->label, how);
}

GError *
ks_failure_explain(const KsFailure *failure, const GError *cause)
{
  if (g_error_matches(cause, KS_ERROR, KS_ERROR_TIMED_OUT))
    return explain_silence(failure);
  if (g_error_matches(cause, KS_ERROR, KS_ERROR_CRASHED))
    return explain_crash(failure, cause->message);
  return g_error_copy(cause);
}
