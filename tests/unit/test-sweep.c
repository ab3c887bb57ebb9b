#include "array/ks-crop.h"
#include "ks-scenes.h"
#include "plan/resize/ks-scale.h"
#include "present/ks-csv.h"
#include "present/ks-verdict-text.h"
#include "present/studies/ks-study-presenter.h"
#include "present/studies/ks-sweep-text.h"
#include "studies/sweep/ks-sweep.h"

#include <glib/gstdio.h>
#include <math.h>

static void
add_size(KsSweep **sweep, gsize side, KsResult *result)
{
  if (*sweep == NULL)
    *sweep = ks_sweep_new(result->device->device);
  ks_sweep_add(*sweep, &(KsShape){2, {side, side}}, result, "It crashed.\nMore.");
}

/* A letter for each size from 64 × 64 on: wins, loses, ties, fails or differs. */
static KsSweep *
sweep_of(const char *letters, gboolean on_cpu)
{
  KsSweep *sweep = NULL;

  for (gsize i = 0; letters[i] != '\0'; i++) {
    g_autoptr(KsResult) result = on_cpu ? scene_on_cpu(3) : scene_on_gpu(1, 1, 1);
    KsTiming *baseline =
        scene_add_baseline(result, on_cpu ? "PoCL 3.1" : "PoCL 3.1, vectorised", on_cpu ? 1 : 16,
                           letters[i] == 'w'   ? 6
                           : letters[i] == 'l' ? 1.5
                                               : 3);

    if (letters[i] == 'd')
      scene_add_mismatch(baseline->comparisons);
    add_size(&sweep, (gsize)64 << i, letters[i] == 'f' ? NULL : result);
  }
  return sweep;
}

static void
test_sentences(void)
{
  static const char *const cases[][2] = {
      {"llww", "The GPU wins above roughly 180 × 180, transfers included."},
      {"lfw", "The GPU wins above roughly 130 × 130, transfers included."},
      {"ltw", "The GPU wins above 128 × 128, transfers included."},
      {"www", "The GPU wins from 64 × 64 to 256 × 256, transfers included."},
      {"wf", "The GPU wins at 64 × 64, the only size compared, transfers included."},
      {"llt", "The GPU does not win from 64 × 64 to 256 × 256, transfers included."},
      {"tt", "The GPU ties within noise from 64 × 64 to 128 × 128, transfers included."},
      {"wl", "The GPU wins only below roughly 91 × 91, transfers included."},
      {"lwt", "The GPU wins only between roughly 91 × 91 and 256 × 256, transfers included."},
      {"wlw", "The GPU has no single break-even"},
      {"lwlw", "The GPU has no single break-even"},
      {"lwd", "The outputs differ, so no break-even is claimed."},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(KsSweep) sweep = sweep_of(cases[i][0], FALSE);
    g_autoptr(KsSheet) sheet = ks_sweep_describe(sweep);
    g_autofree char *start = g_strndup(sheet->sentence, strlen(cases[i][1]));

    g_assert_cmpstr(start, ==, cases[i][1]);
  }
}

static void
test_idle_vector_units_make_a_bound(void)
{
  g_autoptr(KsResult) result = scene_on_gpu(1, 1, 1);
  g_autoptr(KsSweep) sweep = NULL;

  scene_add_baseline(result, "PoCL 3.1", 16, 6);
  add_size(&sweep, 64, result);

  g_autoptr(KsSheet) sheet = ks_sweep_describe(sweep);
  g_assert_nonnull(strstr(sheet->sentence, "at best"));
  g_assert_nonnull(strstr(sheet->remarks->pdata[0], "vector units were idle"));
}

static void
test_cpu_is_no_gpu(void)
{
  g_autoptr(KsSweep) sweep = sweep_of("lw", TRUE);
  g_autoptr(KsSheet) sheet = ks_sweep_describe(sweep);

  g_assert_cmpstr(sheet->sentence, ==,
                  "The whole CPU wins above roughly 91 × 91, against one of its threads.");
  g_assert_cmpuint(ks_table_count_columns(sheet->table), ==, 4);
}

static void
test_disturbance(void)
{
  g_autoptr(KsSweep) steady = sweep_of("lw", FALSE), disturbed = sweep_of("wl", FALSE);
  g_autoptr(KsSheet) quiet = ks_sweep_describe(steady), flagged = ks_sweep_describe(disturbed);

  g_assert_true(g_str_has_prefix(flagged->remarks->pdata[0], "64 × 64 took far longer"));
  g_assert_cmpuint(quiet->remarks->len, ==, flagged->remarks->len - 1);
}

/* The count is checked by adding up the launches one by one. */
static void
test_launches(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(6);

  for (int i = 0; i < 100; i++) {
    double transfer = g_rand_double_range(random, 10, 500);
    g_autoptr(KsResult) result = scene_on_gpu(transfer, 1, transfer);
    const KsTiming *cpu =
        scene_add_baseline(result, "PoCL 3.1, vectorised", 16, g_rand_double_range(random, 2, 15));
    g_autoptr(KsVerdict) verdict = ks_verdict_new(result);
    double lag = result->device->total.median - cpu->total.median;
    guint64 launches = 1;

    for (; lag >= 0; launches++)
      lag += result->device->kernel.median - cpu->kernel.median;
    g_assert_cmpuint(verdict->launches_to_win, ==, launches);

    g_auto(GStrv) remarks = ks_verdict_dup_remarks(verdict);
    g_assert_nonnull(strstr(remarks[1], "launches on one upload would win"));
  }

  g_autoptr(KsResult) hopeless = scene_on_gpu(1, 5, 1);
  scene_add_baseline(hopeless, "PoCL 3.1, vectorised", 16, 2);
  g_autoptr(KsVerdict) verdict = ks_verdict_new(hopeless);
  g_assert_cmpuint(verdict->launches_to_win, ==, 0);
}

static void
test_scale(void)
{
  const KsScale picture = {{2, {480, 640}}, 0.1, 4}, table = {{2, {1000, 12}}, 2, 4};

  g_assert_cmpuint(ks_scale_value(&picture, 640), ==, 64);
  g_assert_cmpuint(ks_scale_value(&picture, 480), ==, 48);
  g_assert_cmpuint(ks_scale_value(&picture, 3 * 640 * 480), ==, (gsize)3 * 64 * 48);
  g_assert_cmpuint(ks_scale_value(&picture, 17), ==, 0);
  g_assert_cmpuint(ks_scale_value(&table, 12), ==, 0);
  g_assert_cmpuint(ks_scale_value(&table, 12000), ==, 24000);
}

static void
test_crop(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(6);

  for (int round = 0; round < 50; round++) {
    KsShape from = {g_rand_int_range(random, 1, 4)}, to = from;

    for (guint axis = 0; axis < from.n_axes; axis++) {
      from.size[axis] = g_rand_int_range(random, 1, 9);
      to.size[axis] = g_rand_int_range(random, 1, 20);
    }

    g_autoptr(KsArray) ramp = ks_array_new(KS_INT32, &from, NULL);
    for (gsize i = 0; i < ramp->count; i++)
      ((gint32 *)ramp->data)[i] = (gint32)i;

    g_autoptr(KsArray) resized = ks_crop_or_tile(ramp, &from, &to, &to, NULL);
    for (gsize i = 0; i < resized->count; i++) {
      gsize source = (gsize)ks_array_get(resized, i), target = i;

      for (guint axis = from.n_axes; axis-- > 0;) {
        gsize old = from.size[axis], new = to.size[axis];

        g_assert_cmpuint(source % old, ==,
                         (target % new + (new < old ? (old - new) / 2 : 0)) % old);
        source /= old;
        target /= new;
      }
    }
  }
}

static void
test_csv_text(void)
{
  g_autoptr(GString) csv = g_string_new(NULL);

  ks_csv_add_text(csv, "=1+\"a\",b");
  ks_csv_add_number(csv, 0);
  ks_csv_add_number(csv, 2.5);
  ks_csv_end_row(csv);
  g_assert_cmpstr(csv->str, ==, "\"'=1+\"\"a\"\",b\",,2.5\n");
}

/* A fixed cost and a cheap pixel, against no fixed cost and a dear one. */
static void
test_chart(void)
{
  g_autoptr(KsSweep) sweep = NULL;
  g_autoptr(GArray) crossings = NULL;
  g_autoptr(GError) error = NULL;
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *path = g_build_filename(folder, "sweep.png", NULL);

  for (gsize side = 32; side <= 8192; side *= 2) {
    double count = (double)(side * side);
    g_autoptr(KsResult) result =
        scene_on_gpu(2e-5 + count * 8e-11, 1e-5 + count * 1e-11, 2e-5 + count * 8e-11);

    scene_add_baseline(result, "native C", 16, count * 6e-10);
    add_size(&sweep, side, result);
  }
  g_assert_cmpint(ks_sweep_judge(sweep, &crossings), ==, KS_WINS_ABOVE);
  g_assert_cmpfloat_with_epsilon((double)g_array_index(crossings, KsCrossing, 0).size.size[0],
                                 sqrt(5e-5 / (6e-10 - 17e-11)), 15);

  ks_study_presenter_save(&ks_sweep_presenter, sweep, path, &error);
  g_assert_no_error(error);

  cairo_surface_t *page = cairo_image_surface_create_from_png(path);
  const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(page);
  int blue = 0, orange = 0;
  for (int i = 0; i < cairo_image_surface_get_width(page) * cairo_image_surface_get_height(page);
       i++) {
    blue += (pixels[i] & 0xffffff) == 0x0072b2;
    orange += (pixels[i] & 0xffffff) == 0xe69f00;
  }
  cairo_surface_destroy(page);
  g_remove(path);
  g_rmdir(folder);
  g_assert_cmpint(MIN(blue, orange), >, 3000);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sweep/sentences", test_sentences);
  g_test_add_func("/sweep/cpu-is-no-gpu", test_cpu_is_no_gpu);
  g_test_add_func("/sweep/disturbance", test_disturbance);
  g_test_add_func("/sweep/launches", test_launches);
  g_test_add_func("/sweep/scale", test_scale);
  g_test_add_func("/sweep/crop", test_crop);
  g_test_add_func("/sweep/csv-text", test_csv_text);
  g_test_add_func("/sweep/chart", test_chart);
  g_test_add_func("/sweep/upper-bound", test_idle_vector_units_make_a_bound);
  return g_test_run();
}
