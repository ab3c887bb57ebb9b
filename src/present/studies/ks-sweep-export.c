/* A sweep for other programs. */
#include "model/result/ks-result-json.h"

#include "base/ks-locale.h"
#include "present/ks-csv.h"
#include "present/studies/ks-sheet.h"
#include "present/studies/ks-sweep-text.h"
#include "run/ks-timing-names.h"
#include "studies/sweep/ks-sweep.h"

static const char *
outcome_key(const KsSweepPoint *point)
{
  return point->device == NULL ? "failed" : ks_outcome_key(point->outcome);
}

static json_t *
point_to_json(const KsSweepPoint *point)
{
  g_autofree char *problem = ks_sweep_point_dup_problem(point);

  return json_pack(
      "{so sI ss so so? sb so? so? so?}", "shape", ks_shape_to_json(&point->size), "count",
      (json_int_t)ks_shape_count(&point->size), "outcome", outcome_key(point), "problem",
      ks_json_text(problem), "speedup", point->speedup > 0 ? json_real(point->speedup) : NULL,
      "upper_bound", point->is_upper_bound, "launches_to_win",
      point->launches_to_win > 0 ? json_integer((json_int_t)point->launches_to_win) : NULL,
      "device", point->device != NULL ? ks_timing_to_json(point->device) : NULL, "baseline",
      point->baseline != NULL ? ks_timing_to_json(point->baseline) : NULL);
}

json_t *
ks_sweep_to_json(const KsSweep *sweep)
{
  KS_USE_PLAIN_NUMBERS();
  static const char *const ends[] = {
      [KS_SWEEP_RUNNING] = "running",         [KS_SWEEP_COMPLETE] = "complete",
      [KS_SWEEP_OUT_OF_TIME] = "out-of-time", [KS_SWEEP_OUT_OF_MEMORY] = "out-of-memory",
      [KS_SWEEP_FAILING] = "failing",         [KS_SWEEP_CANCELLED] = "cancelled",
      [KS_SWEEP_WATCHDOG] = "watchdog",       [KS_SWEEP_MISSES_REFERENCE] = "misses-reference",
  };
  static const char *const answers[] = {
      [KS_WINS_UNKNOWN] = "unknown",
      [KS_WINS_DIFFERENT] = "different",
      [KS_WINS_ALWAYS] = "always",
      [KS_WINS_NEVER] = "never",
      [KS_WINS_WITHIN_NOISE] = "within-noise",
      [KS_WINS_ABOVE] = "above",
      [KS_WINS_BELOW] = "below",
      [KS_WINS_BETWEEN] = "between",
      [KS_WINS_SCATTERED] = "scattered",
  };
  g_autoptr(KsSheet) sheet = ks_sweep_describe(sweep);
  g_autoptr(GArray) crossings = NULL;
  KsWins wins = ks_sweep_judge(sweep, &crossings);
  json_t *shapes = json_array(), *remarks = json_array(), *points = json_array();

  for (guint i = 0; i < crossings->len; i++)
    json_array_append_new(shapes, ks_shape_to_json(&g_array_index(crossings, KsCrossing, i).size));
  ks_foreach (char, remark, sheet->remarks)
    json_array_append_new(remarks, ks_json_text(remark));
  ks_foreach (KsSweepPoint, point, sweep->points)
    json_array_append_new(points, point_to_json(point));
  return json_pack("{ss si so so ss ss so so so so}", "format", "kernelscope-sweep", "version",
                   KS_SWEEP_VERSION, "title", ks_json_text(sweep->title), "device",
                   ks_device_to_json(sweep->device), "end", ends[sweep->end], "wins", answers[wins],
                   "crossings", shapes, "sentence", ks_json_text(sheet->sentence), "remarks",
                   remarks, "sizes", points);
}

char *
ks_sweep_to_csv(const KsSweep *sweep)
{
  KS_USE_PLAIN_NUMBERS();
  GString *csv = g_string_new(
      "size,count,outcome,speedup,launches_to_win,"
      "device,total_s,total_q1_s,total_q3_s,kernel_s,kernel_q1_s,kernel_q3_s,"
      "baseline,baseline_total_s,baseline_total_q1_s,baseline_total_q3_s,"
      "baseline_kernel_s,baseline_kernel_q1_s,baseline_kernel_q3_s,problem,upper_bound\n");

  ks_foreach (KsSweepPoint, point, sweep->points) {
    g_autofree char *problem = ks_sweep_point_dup_problem(point);
    g_autofree char *baseline =
        point->baseline != NULL ? ks_timing_dup_detail(point->baseline) : NULL;

    for (guint axis = point->size.n_axes; axis-- > 0;)
      g_string_append_printf(csv, "%" G_GSIZE_FORMAT "%c", point->size.size[axis],
                             axis > 0 ? 'x' : ',');
    ks_csv_add_number(csv, (double)ks_shape_count(&point->size));
    ks_csv_add_text(csv, outcome_key(point));
    ks_csv_add_number(csv, point->speedup);
    ks_csv_add_number(csv, (double)point->launches_to_win);
    ks_csv_add_text(csv, sweep->device->name);
    ks_csv_add_timing(csv, point->device);
    ks_csv_add_text(csv, baseline);
    ks_csv_add_timing(csv, point->baseline);
    ks_csv_add_text(csv, problem);
    ks_csv_add_number(csv, point->is_upper_bound);
    ks_csv_end_row(csv);
  }
  return g_string_free(csv, FALSE);
}
