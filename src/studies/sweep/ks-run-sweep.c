#include "studies/sweep/ks-run-sweep.h"

#include "plan/ks-plan.h"
#include "run/ks-execute.h"
#include "run/ks-prepare.h"
#include "run/ks-watchdog.h"

#include <math.h>

/* The sizes go up to this many elements, or to four times the experiment's own if that is more. */
#define USUAL_LARGEST 0x1p26

/* The host holds the inputs and each side's outputs beside a device's copy. */
#define MEMORY_SHARE 0.2

/* A first run, a warm-up and the fewest samples. */
#define EXECUTIONS 5

/* A first execution may include compiling, which the budget must not cut short. */
#define LEAST_TIMEOUT 15.0

/* What a run gives a baseline that cannot win, however slow it is. */
#define LOSER_SECONDS 4.0

#define MAX_FAILURES 3

typedef struct {
  const KsSweepRequest *request;
  GCancellable *cancellable;
  KsResizer *resizer;
  KsSweep *sweep;
  GArray *sides;
  guint index; /* of the side being run */
  char *label;
  double deadline;
  double overhead;             /* the least time that a size has taken */
  double executions;           /* one on the device and its baseline, at the last size that ran */
  double losers;               /* what the other baselines will take */
  double last_count, exponent; /* that size, and the power of it that the time grew with */
  double launch;               /* the longest on the device, at that size */
  guint n_failures;            /* in a row, after a size that ran */
  GError *failure;             /* the last */
} Sweeper;

static void
sweeper_clear(Sweeper *self)
{
  g_clear_pointer(&self->resizer, ks_resizer_free);
  g_clear_pointer(&self->sweep, ks_sweep_free);
  g_clear_pointer(&self->sides, g_array_unref);
  g_clear_error(&self->failure);
  g_free(self->label);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweeper, sweeper_clear)

static void
report(KsRunStage stage, const char *phase, double fraction, gpointer data)
{
  const Sweeper *self = data;
  const KsSweepRequest *request = self->request;
  g_autofree char *text = g_strdup_printf("%s: %s", self->label, phase);
  double spent = 1 - (self->deadline - ks_now()) / request->budget;

  if (request->run.on_progress != NULL)
    request->run.on_progress(stage, text, MAX((self->index + fraction) / self->sides->len, spent),
                             request->run.data);
}

/* Powers of two, which suit most kernels, with the experiment's own size among them. */
static GArray *
choose_sides(const Sweeper *self)
{
  GArray *sides = g_array_new(FALSE, FALSE, sizeof(gsize));
  guint n_axes = ks_resizer_count_axes(self->resizer);
  gsize own = ks_resizer_get_side(self->resizer), step = n_axes == 1 ? 4 : 2;
  gsize side = n_axes == 1 ? 256 : n_axes == 2 ? 32 : 16;
  double largest = MAX(USUAL_LARGEST, 4 * ks_resizer_count_at(self->resizer, own));

  for (; 5 * side < 4 * own; side *= step)
    g_array_append_val(sides, side);
  g_array_append_val(sides, own);
  for (; ks_resizer_count_at(self->resizer, side) <= largest; side *= step) {
    if (4 * side > 5 * own)
      g_array_append_val(sides, side);
  }
  return sides;
}

/* Judged before any data is made. The experiment's own size is the user's to choose. */
static gboolean
fits_memory(const Sweeper *self, gsize side)
{
  const KsRunRequest *run = &self->request->run;
  double growth = ks_resizer_count_at(self->resizer, side) /
                  ks_resizer_count_at(self->resizer, ks_resizer_get_side(self->resizer));
  double total = 0, largest = 0;

  ks_foreach (KsPlanBuffer, buffer, ks_resizer_get_plan(self->resizer)->buffers) {
    total += growth * (double)buffer->bytes;
    largest = MAX(largest, growth * (double)buffer->bytes);
  }
  ks_foreach (KsDevice, device, run->devices) {
    if (growth > 1 && (device == run->device || device->kind == KS_DEVICE_CPU) &&
        (total > MEMORY_SHARE * (double)device->memory || largest > (double)device->max_allocation))
      return FALSE;
  }
  return TRUE;
}

static gboolean
fits_time(const Sweeper *self, gsize side)
{
  double growth =
      self->last_count > 0
          ? pow(ks_resizer_count_at(self->resizer, side) / self->last_count, self->exponent)
          : 0;

  return self->index == 0 ||
         ks_now() + self->overhead + self->losers + EXECUTIONS * self->executions * growth <
             self->deadline;
}

static gboolean
fits_watchdog(const Sweeper *self, gsize side)
{
  const KsRunRequest *run = &self->request->run;

  return run->device->watchdog <= 0 || run->ignores_watchdog || self->last_count == 0 ||
         self->launch *
                 pow(ks_resizer_count_at(self->resizer, side) / self->last_count, self->exponent) <
             run->device->watchdog;
}

static void
learn_pace(Sweeper *self, const KsResult *result, const KsSweepPoint *point, double seconds)
{
  double count = (double)ks_shape_count(&point->size);
  double executions = result->device->total.median;

  self->losers = 0;
  ks_foreach (KsTiming, timing, result->baselines) {
    double one = MAX(timing->total.median, timing->at_least);

    if (timing == point->baseline)
      executions += one;
    else
      self->losers += MIN(4 * EXECUTIONS * one, LOSER_SECONDS);
  }
  if (self->last_count > 0)
    self->exponent =
        CLAMP(log(executions / self->executions) / log(count / self->last_count), 1, 2);
  self->overhead = self->last_count > 0 ? MIN(self->overhead, seconds) : seconds;
  self->executions = executions;
  self->last_count = count;
}

/* A warning about the set-up often names its size, so one of each kind will do. */
static void
keep_warnings(Sweeper *self, const KsResult *result, GHashTable *codes)
{
  ks_foreach (KsNotice, notice, result->notices) {
    if (notice->severity != KS_SEVERITY_NOTE && g_hash_table_add(codes, g_strdup(notice->code)))
      g_ptr_array_add(self->sweep->notes,
                      g_strdup_printf(_("At %s: %s"), self->label, notice->text));
  }
}

static KsResult *
run_resized(Sweeper *self, KsResized *resized, GError **error)
{
  const KsRunRequest *run = &self->request->run;
  KsExperiment *experiment = resized->experiment;

  g_free(self->label);
  self->label = ks_shape_format(&resized->size);
  experiment->timeout = MIN(experiment->timeout, MAX(self->deadline - ks_now(), LEAST_TIMEOUT));
  if (!ks_plan_check(resized->plan, error))
    return NULL;
  return ks_run(&(KsRunRequest){experiment, resized->inputs, run->device, run->devices,
                                KS_PURPOSE_TIME_BRIEFLY, .on_progress = report, .data = self,
                                .ignores_watchdog = run->ignores_watchdog || self->last_count > 0},
                self->cancellable, error);
}

static KsSweepEnd
run_side(Sweeper *self, gsize side, GHashTable *warned)
{
  GPtrArray *points = self->sweep->points;
  g_auto(KsResized) resized = {0};
  double start = ks_now();

  if (!fits_memory(self, side))
    return KS_SWEEP_OUT_OF_MEMORY;
  if (!fits_watchdog(self, side))
    return KS_SWEEP_WATCHDOG;
  if (!fits_time(self, side))
    return KS_SWEEP_OUT_OF_TIME;
  if (!ks_resizer_make(self->resizer, side, &resized, NULL))
    return KS_SWEEP_OUT_OF_MEMORY;

  gsize count = ks_shape_count(&resized.size);
  if (points->len > 0 &&
      count <= ks_shape_count(&((KsSweepPoint *)points->pdata[points->len - 1])->size))
    return KS_SWEEP_RUNNING;

  g_clear_error(&self->failure);
  g_autoptr(KsResult) result = run_resized(self, &resized, &self->failure);
  if (result == NULL && g_cancellable_is_cancelled(self->cancellable))
    return KS_SWEEP_CANCELLED;
  if (g_error_matches(self->failure, KS_ERROR, KS_ERROR_TIMED_OUT) &&
      resized.experiment->timeout < self->request->run.experiment->timeout)
    return KS_SWEEP_OUT_OF_TIME;

  const KsSweepPoint *point = ks_sweep_add(self->sweep, &resized.size, result,
                                           result == NULL ? self->failure->message : NULL);
  self->n_failures = result == NULL && self->last_count > 0 ? self->n_failures + 1 : 0;
  if (result != NULL) {
    self->launch = result->device->longest_launch.median;
    learn_pace(self, result, point, ks_now() - start);
    keep_warnings(self, result, warned);
  }
  if (self->request->on_point != NULL && self->last_count > 0)
    self->request->on_point(self->sweep, self->request->run.data);
  if (self->failure != NULL && self->failure->domain == KS_WATCHDOG_ERROR)
    return KS_SWEEP_WATCHDOG;
  return self->n_failures == MAX_FAILURES ? KS_SWEEP_FAILING : KS_SWEEP_RUNNING;
}

static gboolean
has_reference(const KsPlan *plan)
{
  ks_foreach (KsPlanBuffer, buffer, plan->buffers) {
    if (buffer->reference != NULL)
      return TRUE;
  }
  return FALSE;
}

/* A reference file holds at the experiment's own size only, which the sweep may never reach. */
static gboolean
check_reference(Sweeper *self, KsRunRequest *run, GError **error)
{
  run->purpose = KS_PURPOSE_TIME_BRIEFLY;

  g_autoptr(KsPrepared) prepared = ks_prepare(run, self->cancellable, error);
  if (prepared == NULL || !ks_execute(prepared, error))
    return FALSE;

  if (ks_comparisons_find_mismatch(prepared->result->comparisons) != NULL) {
    ks_sweep_add(self->sweep, ks_resizer_get_size(self->resizer), prepared->result, NULL);
    self->sweep->end = KS_SWEEP_MISSES_REFERENCE;
  } else if (prepared->result->comparisons->len > 0) {
    g_ptr_array_add(
        self->sweep->notes,
        g_strdup(
            _("At the experiment’s own size, the outputs that have a reference file match it.")));
  }
  return TRUE;
}

static gboolean
prepare(Sweeper *self, GError **error)
{
  KsRunRequest run = self->request->run;

  run.purpose = KS_PURPOSE_PLAN;
  run.on_progress = NULL;

  g_autoptr(KsPrepared) prepared = ks_prepare(&run, self->cancellable, error);
  if (prepared == NULL || (self->resizer = ks_resizer_new(run.experiment, prepared->plan->program,
                                                          run.inputs, run.device, error)) == NULL)
    return FALSE;

  ks_set_string(&self->sweep->title, prepared->result->title);
  ks_resizer_describe(self->resizer, self->sweep->notes);
  if (has_reference(prepared->plan) && !check_reference(self, &run, error))
    return FALSE;

  self->sides =
      self->request->sides != NULL ? g_array_ref(self->request->sides) : choose_sides(self);
  self->deadline = ks_now() + self->request->budget;
  return TRUE;
}

KsSweep *
ks_run_sweep(const KsSweepRequest *request, GCancellable *cancellable, GError **error)
{
  g_auto(Sweeper) self = {request, cancellable, .sweep = ks_sweep_new(request->run.device),
                          .exponent = 1};
  g_autoptr(GHashTable) warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  KsSweepEnd end = KS_SWEEP_RUNNING;

  if (!prepare(&self, error))
    return NULL;
  if (self.sweep->end == KS_SWEEP_MISSES_REFERENCE)
    return g_steal_pointer(&self.sweep);
  for (; self.index < self.sides->len && end == KS_SWEEP_RUNNING; self.index++)
    end = run_side(&self, g_array_index(self.sides, gsize, self.index), warned);
  self.sweep->end = end == KS_SWEEP_RUNNING ? KS_SWEEP_COMPLETE : end;

  if (self.last_count > 0)
    return g_steal_pointer(&self.sweep);
  if (self.failure == NULL)
    return ks_fail_null(error, KS_ERROR_MEMORY,
                        _("Even the smallest size would take too much memory. Use smaller sizes."));
  g_propagate_error(error, g_steal_pointer(&self.failure));
  return NULL;
}
