#include "formats/dicom/ks-frames.h"

#include "formats/dicom/ks-attributes.h"

#include <math.h>

#define SAME_DIRECTION 1e-3
#define SAME_PLACE 1e-3 /* mm */
#define MIN_TILT 0.1    /* degrees */
#define NIFTI_SCANNER 1

#define FRAME(frames, i) ((KsFrame *)(frames)->pdata[i])
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static double
dot(const double *a, const double *b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Positions are often written with two decimals. */
static double
tolerance(double step)
{
  return 0.011 + 0.01 * step;
}

gboolean
ks_frames_are_parallel(const KsFrame *a, const KsFrame *b)
{
  for (int i = 0; a->has_orientation && i < 6; i++) {
    if (fabs(a->orientation[i] - b->orientation[i]) > SAME_DIRECTION)
      return FALSE;
  }
  return a->has_orientation == b->has_orientation;
}

/* GLib's sort is stable, so ties keep the order of the names, and of the frames in a file. */
static int
compare_frames(gconstpointer first, gconstpointer second)
{
  const KsFrame *a = *(KsFrame *const *)first, *b = *(KsFrame *const *)second;

  if (a->depth != b->depth)
    return COMPARE(a->depth, b->depth);
  if (a->header->instance_number != b->header->instance_number)
    return COMPARE(a->header->instance_number, b->header->instance_number);
  return COMPARE(a->header->acquisition_number, b->header->acquisition_number);
}

static int
compare_numbers(gconstpointer a, gconstpointer b)
{
  return COMPARE(*(const double *)a, *(const double *)b);
}

static gboolean
sort(GPtrArray *frames)
{
  gboolean placed = TRUE;
  double normal[3];

  ks_frame_get_normal(FRAME(frames, 0), normal);
  ks_foreach (KsFrame, frame, frames)
    placed &= frame->has_position && frame->has_orientation &&
              ks_frames_are_parallel(frame, FRAME(frames, 0));
  ks_foreach (KsFrame, frame, frames)
    frame->depth = placed ? dot(frame->position, normal) : 0;
  g_ptr_array_sort(frames, compare_frames);

  for (guint i = 1; i < frames->len; i++) {
    if (FRAME(frames, i)->depth - FRAME(frames, i - 1)->depth < SAME_PLACE)
      FRAME(frames, i)->depth = FRAME(frames, i - 1)->depth;
  }
  g_ptr_array_sort(frames, compare_frames);
  return placed;
}

/* The distances between neighbouring places, shortest first. */
static GArray *
measure_gaps(const GPtrArray *frames)
{
  GArray *gaps = g_array_new(FALSE, FALSE, sizeof(double));

  for (guint i = 1; i < frames->len; i++) {
    double gap = FRAME(frames, i)->depth - FRAME(frames, i - 1)->depth;

    if (gap > 0)
      g_array_append_val(gaps, gap);
  }
  g_array_sort(gaps, compare_numbers);
  return gaps;
}

static void
note_gaps(KsDataSource *source, const GArray *gaps)
{
  const double *gap = (const double *)gaps->data;
  double usual = gap[(gaps->len - 1) / 2], missing = 0;
  gboolean regular = TRUE;

  for (guint i = 0; i < gaps->len; i++) {
    double steps = MAX(round(gap[i] / usual), 1);

    regular &= fabs(gap[i] - steps * usual) <= steps * tolerance(usual);
    missing += steps - 1;
  }

  guint count = (guint)MIN(missing, G_MAXINT);
  if (!regular)
    ks_data_source_note(
        source,
        _("The slices are unevenly spaced, from %.4g to %.4g mm apart. The volume has "
          "their mean spacing."),
        gap[0], gap[gaps->len - 1]);
  else if (count > 0)
    ks_data_source_note(
        source,
        ngettext("%u slice seems to be missing: the spacing is %.4g mm, with a gap of "
                 "%.4g mm. The volume has the mean spacing.",
                 "%u slices seem to be missing: the spacing is %.4g mm, with gaps of up "
                 "to %.4g mm. The volume has the mean spacing.",
                 count),
        count, usual, gap[gaps->len - 1]);
}

/* Times or echoes: if every place has as many frames, they become whole volumes in turn. */
static gboolean
split_repeats(GPtrArray *frames, guint n_places)
{
  guint repeats = frames->len / n_places;

  if (frames->len % n_places != 0)
    return FALSE;
  for (guint i = 0; i < frames->len; i++) {
    if (FRAME(frames, i)->depth != FRAME(frames, i - i % repeats)->depth)
      return FALSE;
  }

  g_autofree gpointer *sorted = g_memdup2(frames->pdata, frames->len * sizeof(gpointer));
  for (guint i = 0; i < frames->len; i++)
    frames->pdata[i % repeats * n_places + i / repeats] = sorted[i];
  return TRUE;
}

static void
set_affine(KsDataSource *source, const GPtrArray *frames, guint n_slices, KsGeometry *geometry)
{
  const KsFrame *first = FRAME(frames, 0), *last = FRAME(frames, n_slices - 1);
  double normal[3], step[3], *spacing = geometry->spacing;

  ks_frame_get_normal(first, normal);
  for (int i = 0; i < 3; i++) {
    double to_ras = i < 2 ? -1 : 1;

    step[i] = last->depth > first->depth ? (last->position[i] - first->position[i]) / (n_slices - 1)
                                         : normal[i] * (spacing[2] > 0 ? spacing[2] : 1);
    geometry->affine[i][0] = to_ras * first->orientation[i] * spacing[0];
    geometry->affine[i][1] = to_ras * first->orientation[3 + i] * spacing[1];
    geometry->affine[i][2] = to_ras * step[i];
    geometry->affine[i][3] = to_ras * first->position[i];
  }
  if (spacing[0] > 0 && spacing[1] > 0)
    geometry->space = NIFTI_SCANNER;
  else
    memset(geometry->affine, 0, sizeof geometry->affine);
  if (last->depth == first->depth)
    return;

  spacing[2] = sqrt(dot(step, step));
  double angle = acos(MIN(dot(step, normal) / spacing[2], 1)), tilt = angle * 180 / G_PI;
  if (tilt >= MIN_TILT && sin(angle) * spacing[2] * (n_slices - 1) > tolerance(spacing[0]))
    ks_data_source_note(
        source,
        _("The slices are sheared by a gantry tilt of %.1f°. They were not resampled; "
          "the tilt is kept in the volume’s orientation."),
        tilt);
}

KsShape
ks_frames_arrange(KsDataSource *source, GPtrArray *frames, KsGeometry *geometry)
{
  gboolean placed = sort(frames);
  const KsFrame *first = FRAME(frames, 0);
  g_autoptr(GArray) gaps = measure_gaps(frames);
  guint n_places = gaps->len + 1, extra = frames->len - n_places;
  KsShape shape = {frames->len > 1, {frames->len}};

  *geometry = (KsGeometry){
      .spacing = {fabs(first->pixel_spacing[1]), fabs(first->pixel_spacing[0]),
                  fabs(first->slice_spacing != 0 ? first->slice_spacing : first->thickness)}};
  if (n_places == 1 && frames->len > 1 && first->header->n_frames < frames->len)
    ks_data_source_note(source, placed
                                    ? _("The slices all lie at one position, so they are in the "
                                        "order of their instance numbers.")
                                    : _("The slices do not all say where they lie, so they are in "
                                        "the order of their instance numbers."));

  if (n_places > 1) {
    note_gaps(source, gaps);
    if (extra > 0 && split_repeats(frames, n_places)) {
      shape = (KsShape){2, {frames->len / n_places, n_places}};
      ks_data_source_note(
          source,
          _("Each position has %u slices, such as times or echoes. They make a fourth "
            "axis."),
          frames->len / n_places);
    } else if (extra > 0) {
      ks_data_source_note(
          source,
          ngettext("%u slice is doubled: it lies at the same position as another. Both "
                   "were kept, so the spacing is not exact.",
                   "%u slices are doubled: each lies at the same position as another. "
                   "All were kept, so the spacing is not exact.",
                   extra),
          extra);
    }
  }
  if (placed)
    set_affine(source, frames, shape.n_axes == 2 ? n_places : frames->len, geometry);
  return shape;
}
