/* Sobel edges and heat diffusion: each pixel from the three rows around it. */
#include "runner/backends/native/ks-native.h"

#include <math.h>
#include <omp.h>

/* Steps in time for each pass over the memory. */
#define MOMENTS 8

typedef struct {
  const float *up, *row, *down;
} Rows;

static Rows
rows_at(const KsNativeArray *plane, int y, int z)
{
  return (Rows){ks_native_row(plane, y - 1, z), ks_native_row(plane, y, z),
                ks_native_row(plane, y + 1, z)};
}

static inline float
sobel_at(const Rows *r, int left, int x, int right)
{
  float across = r->up[right] - r->up[left] + 2 * (r->row[right] - r->row[left]) +
                 (r->down[right] - r->down[left]);
  float along =
      r->down[left] - r->up[left] + 2 * (r->down[x] - r->up[x]) + (r->down[right] - r->up[right]);

  return sqrtf(across * across + along * along);
}

KS_WIDE static void
sobel_row(Rows rows, float *out, int last)
{
  out[0] = sobel_at(&rows, 0, 0, MIN(1, last));
#pragma omp simd
  for (int x = 1; x < last; x++)
    out[x] = sobel_at(&rows, x - 1, x, x + 1);
  out[last] = sobel_at(&rows, MAX(last - 1, 0), last, last);
}

static gboolean
run_sobel(KsNativeJob *job)
{
  const KsNativeArray *in = job->in;

  if (job->out.count != in->count)
    return FALSE;
#pragma omp parallel for collapse(2) schedule(static)
  for (int z = 0; z < in->depth; z++) {
    for (int y = 0; y < in->height; y++) {
      Rows rows = rows_at(in, y, z);

      sobel_row(rows, job->out.data + (rows.row - in->data), in->width - 1);
    }
  }
  return TRUE;
}

static inline float
heat_at(const Rows *r, int left, int x, int right, float rate)
{
  return r->row[x] + rate * (r->row[left] + r->row[right] + r->up[x] + r->down[x] - 4 * r->row[x]);
}

KS_WIDE static void
heat_row(Rows rows, float *out, int last, float rate)
{
  out[0] = heat_at(&rows, 0, 0, MIN(1, last), rate);
#pragma omp simd
  for (int x = 1; x < last; x++)
    out[x] = heat_at(&rows, x - 1, x, x + 1, rate);
  out[last] = heat_at(&rows, MAX(last - 1, 0), last, last, rate);
}

/* Of the three that a band keeps for each moment between the first and the last. */
static float *
kept_row(const KsNativeArray *plate, float *kept, int moment, int y)
{
  return kept +
         (gsize)(3 * (moment - 1) + CLAMP(y, 0, plate->height - 1) % 3) * (plate->width + KS_LANES);
}

/* Takes rows `top` to `bottom` through several steps in time, each a row behind the one before, so
 * that they stay in the cache. As in the kernel, it repeats some of its neighbours' work. */
static void
heat_band(const KsNativeArray *now, float *next, float *kept, int z, int top, int bottom,
          int moments, float rate)
{
  for (int front = top - moments + 1; front < bottom + moments - 1; front++) {
    for (int moment = 1; moment <= moments; moment++) {
      int y = front - moment + 1, margin = moments - moment;

      if (y < MAX(top - margin, 0) || y >= MIN(bottom + margin, now->height))
        continue;

      Rows rows = rows_at(now, y, z);
      float *out =
          moment < moments ? kept_row(now, kept, moment, y) : next + (rows.row - now->data);
      if (moment > 1)
        rows = (Rows){kept_row(now, kept, moment - 1, y - 1), kept_row(now, kept, moment - 1, y),
                      kept_row(now, kept, moment - 1, y + 1)};
      heat_row(rows, out, now->width - 1, rate);
    }
  }
}

static gboolean
run_heat(KsNativeJob *job)
{
  float *sides[] = {job->out.data, ks_native_scratch(job, job->in->count, sizeof(float))};
  int rounds = (int)job->values[1];

  if (job->out.count != job->in->count)
    return FALSE;
#pragma omp parallel
  {
    KsNativeArray now = job->in[0];
    g_autofree float *kept = g_new(float, (gsize)3 * MOMENTS * (now.width + KS_LANES));
    int band = MAX((now.height - 1) / omp_get_num_threads() + 1, 2 * MOMENTS);

    /* A thread keeps the same rows in every pass, and so keeps them in its cache. */
    for (int done = 0; done < rounds; done += MOMENTS) {
      float *next = sides[(rounds - done - 1) / MOMENTS % 2];

#pragma omp for collapse(2) schedule(static)
      for (int z = 0; z < now.depth; z++) {
        for (int top = 0; top < now.height; top += band)
          heat_band(&now, next, kept, z, top, MIN(top + band, now.height),
                    MIN(MOMENTS, rounds - done), (float)job->values[0]);
      }
      now.data = next;
    }
  }
  return TRUE;
}

const KsNative ks_native_sobel = {
    "sobel-edges", {KS_FLOATS("image")}, KS_FLOATS("edges"), {NULL}, run_sobel};
const KsNative ks_native_heat = {
    "heat-diffusion", {KS_FLOATS("temperature")}, KS_FLOATS("later"), {"rate", "rounds"}, run_heat};
