#include "studies/sweep/ks-sweep.h"

#include <math.h>

static void
point_clear(gpointer data)
{
  KsSweepPoint *point = data;

  g_free(point->failure);
  g_clear_pointer(&point->result, ks_result_unref);
  g_clear_pointer(&point->device, ks_timing_unref);
  g_clear_pointer(&point->baseline, ks_timing_unref);
}

static void
point_unref(gpointer point)
{
  g_atomic_rc_box_release_full(point, point_clear);
}

KsSweep *
ks_sweep_new(KsDevice *device)
{
  KsSweep *sweep = g_new(KsSweep, 1);

  *sweep = (KsSweep){g_strdup(""), ks_device_ref(device), g_ptr_array_new_with_free_func(g_free),
                     g_ptr_array_new_with_free_func(point_unref), KS_SWEEP_RUNNING};
  return sweep;
}

KsSweep *
ks_sweep_copy(const KsSweep *sweep)
{
  KsSweep *copy = ks_sweep_new(sweep->device);

  ks_set_string(&copy->title, sweep->title);
  copy->end = sweep->end;
  ks_foreach (char, note, sweep->notes)
    g_ptr_array_add(copy->notes, g_strdup(note));
  ks_foreach (KsSweepPoint, point, sweep->points)
    g_ptr_array_add(copy->points, g_atomic_rc_box_acquire(point));
  return copy;
}

void
ks_sweep_free(KsSweep *sweep)
{
  g_free(sweep->title);
  ks_device_unref(sweep->device);
  g_ptr_array_unref(sweep->notes);
  g_ptr_array_unref(sweep->points);
  g_free(sweep);
}

const KsSweepPoint *
ks_sweep_add(KsSweep *sweep, const KsShape *size, const KsResult *result, const char *failure)
{
  KsSweepPoint *point = g_atomic_rc_box_new0(KsSweepPoint);

  g_ptr_array_add(sweep->points, point);
  point->size = *size;
  point->outcome = KS_OUTCOME_UNVERIFIED;
  if (result == NULL) {
    point->failure = g_strdup(failure);
    return point;
  }

  g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
  point->result = ks_result_copy(result);
  g_ptr_array_set_size(point->result->buffers, 0);
  point->device = ks_timing_ref(result->device);
  if (verdict->baseline != NULL)
    point->baseline = ks_timing_ref((KsTiming *)verdict->baseline);
  point->outcome = verdict->outcome;
  point->speedup = verdict->speedup;
  point->is_upper_bound = verdict->is_upper_bound;
  point->launches_to_win = verdict->launches_to_win;
  return point;
}

/* A straight line on log axes. */
static double
interpolate(double from, double to, double share)
{
  return from * pow(to / from, share);
}

static gsize
round_side(gsize from, gsize to, double share)
{
  double side = interpolate((double)from, (double)to, share);
  double step = MAX(pow(10, floor(log10(side)) - 1), 1);

  return CLAMP((gsize)(round(side / step) * step), MIN(from, to), MAX(from, to));
}

static KsCrossing
find_crossing(const KsSweepPoint *before, const KsSweepPoint *after)
{
  const KsSweepPoint *tie = before->outcome == KS_OUTCOME_EVEN  ? before
                            : after->outcome == KS_OUTCOME_EVEN ? after
                                                                : NULL;
  if (tie != NULL)
    return (KsCrossing){before, after, tie->size, tie->device->total.median, TRUE};

  double share = log(before->speedup) / log(before->speedup / after->speedup);
  KsCrossing crossing = {
      before, after, before->size,
      interpolate(before->device->total.median, after->device->total.median, share), FALSE};
  for (guint axis = 0; axis < crossing.size.n_axes; axis++)
    crossing.size.size[axis] = round_side(before->size.size[axis], after->size.size[axis], share);
  return crossing;
}

KsWins
ks_sweep_judge(const KsSweep *sweep, GArray **crossings)
{
  const KsSweepPoint *last = NULL;
  gboolean ever_loses = FALSE;

  *crossings = g_array_new(FALSE, FALSE, sizeof(KsCrossing));
  ks_foreach (KsSweepPoint, point, sweep->points) {
    if (point->outcome == KS_OUTCOME_DIFFERENT) {
      g_array_set_size(*crossings, 0);
      return KS_WINS_DIFFERENT;
    }
    if (!ks_sweep_point_is_verified(point))
      continue;
    if (last != NULL &&
        (last->outcome == KS_OUTCOME_FASTER) != (point->outcome == KS_OUTCOME_FASTER))
      g_array_append_vals(*crossings, (KsCrossing[]){find_crossing(last, point)}, 1);
    ever_loses = ever_loses || point->outcome == KS_OUTCOME_SLOWER;
    last = point;
  }
  if (last == NULL)
    return KS_WINS_UNKNOWN;

  gboolean ends_winning = last->outcome == KS_OUTCOME_FASTER;
  switch ((*crossings)->len) {
  case 0:
    return ends_winning ? KS_WINS_ALWAYS : ever_loses ? KS_WINS_NEVER : KS_WINS_WITHIN_NOISE;
  case 1:
    return ends_winning ? KS_WINS_ABOVE : KS_WINS_BELOW;
  case 2:
    return ends_winning ? KS_WINS_SCATTERED : KS_WINS_BETWEEN;
  default:
    return KS_WINS_SCATTERED;
  }
}
