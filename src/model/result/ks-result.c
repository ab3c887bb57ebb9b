#include "model/result/ks-result.h"

#include "model/result/ks-script-timing.h"
#include "model/result/ks-verdict.h"

#define COMPILE_ALLOWANCE 1.0

const char *const ks_timing_state_keys[] = {
    [KS_TIMING_DONE] = "done",
    [KS_TIMING_TIMED_OUT] = "timed-out",
    [KS_TIMING_SKIPPED] = "skipped",
    [KS_TIMING_FAILED] = "failed",
    NULL,
};

static int
compare_doubles(gconstpointer a, gconstpointer b)
{
  double x = *(const double *)a, y = *(const double *)b;

  return (x > y) - (x < y);
}

/* Interpolates between neighbours, as NumPy and R do by default. */
static double
quantile(GArray *sorted, double share)
{
  double position = share * (sorted->len - 1);
  guint below = (guint)position;
  double low = g_array_index(sorted, double, below);
  double high = g_array_index(sorted, double, MIN(below + 1, sorted->len - 1));

  return low + (high - low) * (position - below);
}

static GArray *
values_new(void)
{
  return g_array_new(FALSE, FALSE, sizeof(double));
}

void
ks_samples_add(KsSamples *samples, double seconds)
{
  if (samples->values == NULL)
    samples->values = values_new();
  g_array_append_val(samples->values, seconds);

  g_autoptr(GArray) sorted = g_array_copy(samples->values);
  g_array_sort(sorted, compare_doubles);
  samples->q1 = quantile(sorted, 0.25);
  samples->median = quantile(sorted, 0.5);
  samples->q3 = quantile(sorted, 0.75);
}

static gpointer
step_copy(gconstpointer step, gpointer unused)
{
  KsStepTime *copy = g_memdup2(step, sizeof *copy);

  copy->kernel = g_strdup(copy->kernel);
  copy->time.values = g_array_copy(copy->time.values);
  return copy;
}

static void
step_free(gpointer data)
{
  KsStepTime *step = data;

  g_free(step->kernel);
  g_array_unref(step->time.values);
  g_free(step);
}

static const gsize series[] = {
    offsetof(KsTiming, kernel),  offsetof(KsTiming, total),      offsetof(KsTiming, upload),
    offsetof(KsTiming, launch),  offsetof(KsTiming, download),   offsetof(KsTiming, unpinned),
    offsetof(KsTiming, in_turn), offsetof(KsTiming, overlapped), offsetof(KsTiming, longest_launch),
};

#define VALUES(timing, i) G_STRUCT_MEMBER(KsSamples, timing, series[i]).values

KsTiming *
ks_timing_new(KsDevice *device, guint threads)
{
  KsTiming *timing = g_atomic_rc_box_new0(KsTiming);

  timing->device = ks_device_ref(device);
  timing->threads = threads;
  for (gsize i = 0; i < G_N_ELEMENTS(series); i++)
    VALUES(timing, i) = values_new();
  timing->steps = g_ptr_array_new_with_free_func(step_free);
  timing->comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)ks_comparison_free);
  return timing;
}

KsTiming *
ks_timing_new_here(KsDevice *device)
{
  KsTiming *timing =
      ks_timing_new(device, device->kind == KS_DEVICE_CPU ? ks_device_count_threads(device) : 0);

  timing->cores_are_shared =
      timing->threads > 0 &&
      (device->host.name != NULL ? device->host.cores_are_shared : ks_platform_cores_are_shared());
  return timing;
}

KsTiming *
ks_timing_copy(const KsTiming *timing)
{
  KsTiming *copy = g_atomic_rc_box_dup(sizeof *timing, (KsTiming *)timing);

  ks_device_ref(copy->device);
  copy->problem = g_strdup(timing->problem);
  copy->widened_source = g_strdup(timing->widened_source);
  for (gsize i = 0; i < G_N_ELEMENTS(series); i++)
    VALUES(copy, i) = g_array_copy(VALUES(timing, i));
  copy->steps = g_ptr_array_copy(timing->steps, step_copy, NULL);
  copy->comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)ks_comparison_free);
  ks_foreach (KsComparison, comparison, timing->comparisons)
    g_ptr_array_add(copy->comparisons, ks_comparison_copy(comparison));
  return copy;
}

KsTiming *
ks_timing_ref(KsTiming *timing)
{
  return g_atomic_rc_box_acquire(timing);
}

static void
timing_clear(gpointer data)
{
  KsTiming *timing = data;

  ks_device_unref(timing->device);
  g_free(timing->problem);
  g_free(timing->widened_source);
  for (gsize i = 0; i < G_N_ELEMENTS(series); i++)
    g_array_unref(VALUES(timing, i));
  g_ptr_array_unref(timing->steps);
  g_ptr_array_unref(timing->comparisons);
}

void
ks_timing_unref(KsTiming *timing)
{
  g_atomic_rc_box_release_full(timing, timing_clear);
}

void
ks_timing_settle_overlap(KsTiming *timing, guint n_slabs)
{
  KsSamples none = timing->in_turn;

  if (n_slabs == 0 || !(timing->overlapped.median > 0) ||
      ks_samples_rank(&timing->overlapped, &timing->total) != KS_OUTCOME_FASTER)
    return;
  timing->n_slabs = n_slabs;
  timing->in_turn = timing->total;
  timing->total = timing->overlapped;
  timing->overlapped = none;
}

double
ks_timing_get_step_share(const KsTiming *timing, const KsStepTime *step)
{
  double sum = 0;

  ks_foreach (KsStepTime, other, timing->steps)
    sum += other->time.median;
  return sum > 0 ? step->time.median / sum : 0;
}

KsStepTime *
ks_timing_add_step(KsTiming *timing, const char *kernel)
{
  KsStepTime *step = g_new0(KsStepTime, 1);

  step->kernel = g_strdup(kernel);
  step->time.values = values_new();
  g_ptr_array_add(timing->steps, step);
  return step;
}

void
ks_timing_add_first_run(KsTiming *whole, const KsTiming *part)
{
  whole->context += part->context;
  whole->build += part->build;
  whole->pinning += part->pinning;
  whole->first_execution += part->first_execution;
  whole->first_run += part->first_run;
  ks_foreach (KsStepTime, from, part->steps) {
    KsStepTime *step = ks_timing_add_step(whole, from->kernel), own = *step;

    *step = *from;
    step->kernel = own.kernel;
    step->time = own.time;
  }
}

gboolean
ks_timing_is_verified(const KsTiming *timing)
{
  return timing->state == KS_TIMING_DONE && timing->comparisons->len > 0 &&
         ks_comparisons_find_mismatch(timing->comparisons) == NULL;
}

double
ks_timing_get_bound(const KsTiming *timing)
{
  if (timing->total.median > 0)
    return MIN(timing->at_least, timing->total.median);
  /* A runtime such as PoCL finishes compiling inside the first execution. */
  return MAX(timing->at_least - MAX(timing->build, COMPILE_ALLOWANCE), 0);
}

static void
buffer_clear(gpointer data)
{
  KsResultBuffer *buffer = data;

  g_free(buffer->name);
  g_clear_pointer(&buffer->before, ks_array_unref);
  g_clear_pointer(&buffer->after, ks_array_unref);
  g_clear_pointer(&buffer->reference, ks_array_unref);
  json_decref(buffer->saved_before);
  json_decref(buffer->saved_after);
}

static void
buffer_unref(gpointer buffer)
{
  g_atomic_rc_box_release_full(buffer, buffer_clear);
}

static void
notice_free(gpointer data)
{
  KsNotice *notice = data;

  g_free(notice->code);
  g_free(notice->text);
  g_free(notice->about);
  g_free(notice);
}

KsResult *
ks_result_new(void)
{
  KsResult *result = g_atomic_rc_box_new0(KsResult);

  result->time = g_date_time_new_now_local();
  result->data_paths = g_ptr_array_new_with_free_func(g_free);
  result->baselines = g_ptr_array_new_with_free_func((GDestroyNotify)ks_timing_unref);
  result->buffers = g_ptr_array_new_with_free_func(buffer_unref);
  result->comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)ks_comparison_free);
  result->notices = g_ptr_array_new_with_free_func(notice_free);
  return result;
}

KsResult *
ks_result_copy(const KsResult *result)
{
  KsResult *copy = ks_result_new();

  copy->title = g_strdup(result->title);
  copy->source_name = g_strdup(result->source_name);
  copy->setup = g_strdup(result->setup);
  copy->options = g_strdup(result->options);
  copy->software = g_strdup(result->software);
  copy->is_saved = result->is_saved;
  copy->source = g_strdup(result->source);
  g_date_time_unref(copy->time);
  copy->time = g_date_time_ref(result->time);
  copy->device = result->device != NULL ? ks_timing_ref(result->device) : NULL;
  copy->script = result->script != NULL ? ks_script_timing_ref(result->script) : NULL;
  copy->pending = result->pending;
  copy->only_script_is_left = result->only_script_is_left;
  copy->tolerance = result->tolerance;
  copy->workload = result->workload;
  copy->peaks = result->peaks;
  copy->network = result->network;
  copy->converting = result->converting;
  copy->printed = g_strdup(result->printed);
  copy->printed_dropped = result->printed_dropped;

  ks_foreach (char, path, result->data_paths)
    g_ptr_array_add(copy->data_paths, g_strdup(path));
  ks_foreach (KsTiming, baseline, result->baselines)
    g_ptr_array_add(copy->baselines, ks_timing_ref(baseline));
  ks_foreach (KsResultBuffer, buffer, result->buffers)
    g_ptr_array_add(copy->buffers, g_atomic_rc_box_acquire(buffer));
  ks_foreach (KsComparison, comparison, result->comparisons)
    g_ptr_array_add(copy->comparisons, ks_comparison_copy(comparison));
  ks_foreach (KsNotice, notice, result->notices)
    ks_result_add_notice(copy, notice->severity, notice->code, "%s", notice->text)->about =
        g_strdup(notice->about);
  return copy;
}

KsResult *
ks_result_ref(KsResult *result)
{
  return g_atomic_rc_box_acquire(result);
}

static void
result_clear(gpointer data)
{
  KsResult *result = data;

  g_free(result->title);
  g_free(result->source_name);
  g_free(result->setup);
  g_free(result->options);
  g_free(result->software);
  g_free(result->source);
  g_clear_pointer(&result->time, g_date_time_unref);
  g_clear_pointer(&result->device, ks_timing_unref);
  g_clear_pointer(&result->script, ks_script_timing_unref);
  g_ptr_array_unref(result->data_paths);
  g_ptr_array_unref(result->baselines);
  g_ptr_array_unref(result->buffers);
  g_ptr_array_unref(result->comparisons);
  g_ptr_array_unref(result->notices);
  g_free(result->printed);
}

void
ks_result_unref(KsResult *result)
{
  g_atomic_rc_box_release_full(result, result_clear);
}

const KsTiming *
ks_result_find_widened(const KsResult *result)
{
  ks_foreach (KsTiming, timing, result->baselines) {
    if (ks_timing_is_on(timing, KS_ROUTE_WIDENED))
      return timing;
  }
  return ks_timing_is_on(result->device, KS_ROUTE_WIDENED) ? result->device : NULL;
}

KsResultBuffer *
ks_result_add_buffer(KsResult *result, const char *name, KsRole role)
{
  KsResultBuffer *buffer = g_atomic_rc_box_new0(KsResultBuffer);

  buffer->name = g_strdup(name);
  buffer->role = role;
  g_ptr_array_add(result->buffers, buffer);
  return buffer;
}

const KsResultBuffer *
ks_result_find_buffer(const KsResult *result, const char *name)
{
  ks_foreach (KsResultBuffer, buffer, result->buffers) {
    if (g_str_equal(buffer->name, name))
      return buffer;
  }
  return NULL;
}

KsNotice *
ks_result_add_notice(KsResult *result, KsSeverity severity, const char *code, const char *format,
                     ...)
{
  KsNotice *notice = g_new0(KsNotice, 1);
  va_list args;

  notice->severity = severity;
  notice->code = g_strdup(code);
  va_start(args, format);
  notice->text = g_strdup_vprintf(format, args);
  va_end(args);
  g_ptr_array_add(result->notices, notice);
  return notice;
}

gboolean
ks_result_has_notice(const KsResult *result, const char *code)
{
  ks_foreach (KsNotice, notice, result->notices) {
    if (g_str_equal(notice->code, code))
      return TRUE;
  }
  return FALSE;
}
