#include "formats/dicom/ks-attributes.h"

#include <math.h>

#define PALETTE_SIZE 65536

enum {
  IMAGE_TYPE = 0x00080008,
  SOP_CLASS = 0x00080016,
  SOP_INSTANCE = 0x00080018,
  MODALITY = 0x00080060,
  SERIES_DESCRIPTION = 0x0008103E,
  SLICE_THICKNESS = 0x00180050,
  SLICE_SPACING = 0x00180088,
  IMAGER_PIXEL_SPACING = 0x00181164,
  SERIES_UID = 0x0020000E,
  SERIES_NUMBER = 0x00200011,
  ACQUISITION_NUMBER = 0x00200012,
  INSTANCE_NUMBER = 0x00200013,
  POSITION = 0x00200032,
  ORIENTATION = 0x00200037,
  PLANE_POSITION_GROUP = 0x00209113,
  PLANE_ORIENTATION_GROUP = 0x00209116,
  SAMPLES = 0x00280002,
  PHOTOMETRIC = 0x00280004,
  PLANAR = 0x00280006,
  N_FRAMES = 0x00280008,
  ROWS = 0x00280010,
  COLUMNS = 0x00280011,
  PIXEL_SPACING = 0x00280030,
  BITS_ALLOCATED = 0x00280100,
  BITS_STORED = 0x00280101,
  HIGH_BIT = 0x00280102,
  PIXEL_REPRESENTATION = 0x00280103,
  BURNED_IN = 0x00280301,
  INTERCEPT = 0x00281052,
  SLOPE = 0x00281053,
  PALETTE_LAYOUT = 0x00281101,
  PALETTE_RED = 0x00281201,
  PALETTE_GREEN = 0x00281202,
  PALETTE_BLUE = 0x00281203,
  MODALITY_TABLE = 0x00283000,
  PIXEL_MEASURES_GROUP = 0x00289110,
  RESCALE_GROUP = 0x00289145,
  DETECTORS = 0x00540022,
  DOSE_OFFSETS = 0x3004000C,
  DOSE_SCALE = 0x3004000E,
  SHARED_GROUPS = 0x52009229,
  PER_FRAME_GROUPS = 0x52009230,
  FLOAT_PIXELS = 0x7FE00008,
  DOUBLE_PIXELS = 0x7FE00009,
  PIXELS = 0x7FE00010,
};

void
ks_frame_get_normal(const KsFrame *frame, double normal[3])
{
  const double *row = frame->orientation, *column = frame->orientation + 3;

  for (int i = 0; i < 3; i++)
    normal[i] = row[(i + 1) % 3] * column[(i + 2) % 3] - row[(i + 2) % 3] * column[(i + 1) % 3];

  double length = hypot(hypot(normal[0], normal[1]), normal[2]);
  for (int i = 0; i < 3; i++)
    normal[i] /= length;
}

static void
read_orientation(const KsElement *element, KsFrame *frame)
{
  double normal[3];

  frame->has_orientation = ks_element_get_numbers(element, frame->orientation, 6) == 6;
  ks_frame_get_normal(frame, normal);
  frame->has_orientation &= isfinite(normal[0] + normal[1] + normal[2]) != 0;
}

/* An empty one is the same as none. Passing over an unreadable one would give wrong values. */
static void
read_scale(KsAttributes *attributes, const KsElement *element, double *number)
{
  char text[KS_DICOM_TEXT];

  ks_element_get_text(element, text, sizeof text);
  if (*text != '\0' && ks_element_get_numbers(element, number, 1) == 0)
    attributes->bad_scale = TRUE;
}

static void read_item(KsAttributes *attributes, const KsElements *items, const KsElement *item,
                      KsFrame *frame);

/* These stand at the top of a plain file, and in functional groups in an enhanced one. */
static void
read_frame_element(KsAttributes *attributes, const KsElements *parent, const KsElement *element,
                   KsFrame *frame)
{
  KsElements items = ks_elements_enter(parent, element);
  KsElement item;

  switch (element->tag) {
  case SLICE_THICKNESS:
    ks_element_get_numbers(element, &frame->thickness, 1);
    break;
  case SLICE_SPACING:
    ks_element_get_numbers(element, &frame->slice_spacing, 1);
    break;
  case IMAGER_PIXEL_SPACING:
  case PIXEL_SPACING:
    ks_element_get_numbers(element, frame->pixel_spacing, 2);
    break;
  case POSITION:
    frame->has_position = ks_element_get_numbers(element, frame->position, 3) == 3;
    break;
  case ORIENTATION:
    read_orientation(element, frame);
    break;
  case INTERCEPT:
    read_scale(attributes, element, &frame->intercept);
    break;
  case SLOPE:
    read_scale(attributes, element, &frame->slope);
    break;
  case SHARED_GROUPS:
  case DETECTORS:
  case PLANE_POSITION_GROUP:
  case PLANE_ORIENTATION_GROUP:
  case PIXEL_MEASURES_GROUP:
  case RESCALE_GROUP:
    if (ks_elements_next(&items, &item))
      read_item(attributes, &items, &item, frame);
    attributes->elements.broken |= items.broken;
    break;
  default:
    break;
  }
}

static void
read_item(KsAttributes *attributes, const KsElements *items, const KsElement *item, KsFrame *frame)
{
  KsElements elements = ks_elements_enter(items, item);
  KsElement element;

  while (ks_elements_next(&elements, &element))
    read_frame_element(attributes, &elements, &element, frame);
  attributes->elements.broken |= elements.broken;
}

#define TEXT(field) ks_element_get_text(element, header->field, sizeof header->field)

static void
read_file_element(KsAttributes *attributes, const KsElement *element, KsDicomHeader *header)
{
  guint value = ks_element_get_short(element, 0);

  switch (element->tag) {
  case SOP_CLASS:
    TEXT(kind);
    break;
  case SOP_INSTANCE:
    TEXT(instance);
    break;
  case MODALITY:
    TEXT(modality);
    break;
  case SERIES_DESCRIPTION:
    TEXT(description);
    break;
  case SERIES_UID:
    TEXT(series);
    break;
  case PHOTOMETRIC:
    TEXT(photometric);
    break;
  case IMAGE_TYPE:
    TEXT(image_type);
    break;
  case BURNED_IN:
    TEXT(burned_in);
    break;
  case SERIES_NUMBER:
    ks_element_get_numbers(element, &header->series_number, 1);
    break;
  case ACQUISITION_NUMBER:
    ks_element_get_numbers(element, &header->acquisition_number, 1);
    break;
  case INSTANCE_NUMBER:
    ks_element_get_numbers(element, &header->instance_number, 1);
    break;
  case N_FRAMES:
    ks_element_get_numbers(element, &attributes->n_frames, 1);
    break;
  case SAMPLES:
    header->samples = value;
    break;
  case PLANAR:
    header->planar = value == 1;
    break;
  case ROWS:
    header->rows = value;
    break;
  case COLUMNS:
    header->columns = value;
    break;
  case BITS_ALLOCATED:
    header->bits = value;
    break;
  case BITS_STORED:
    header->bits_stored = value;
    break;
  case HIGH_BIT:
    header->high_bit = value;
    break;
  case PIXEL_REPRESENTATION:
    header->is_signed = value == 1;
    break;
  case MODALITY_TABLE:
    header->has_modality_table = element->length > 0;
    break;
  case PALETTE_LAYOUT:
    attributes->palette_layout = *element;
    break;
  case PALETTE_RED:
  case PALETTE_GREEN:
  case PALETTE_BLUE:
    attributes->palette[element->tag - PALETTE_RED] = *element;
    break;
  case DOSE_OFFSETS:
    attributes->dose_offsets = *element;
    break;
  case DOSE_SCALE:
    read_scale(attributes, element, &attributes->dose_scale);
    break;
  case PER_FRAME_GROUPS:
    attributes->per_frame = *element;
    break;
  case FLOAT_PIXELS:
  case DOUBLE_PIXELS:
  case PIXELS:
    attributes->pixels = *element;
    header->is_float = element->tag != PIXELS;
    header->big_endian = element->big_endian;
    header->in_words = g_str_equal(element->vr, "OW");
    break;
  default:
    read_frame_element(attributes, &attributes->elements, element, &attributes->shared);
  }
}

KsAttributes
ks_attributes_read(KsDicomHeader *header, const guint8 *bytes, gsize size)
{
  KsAttributes attributes = {.elements = ks_elements_start(bytes, size),
                             .shared = {.header = header, .slope = 1},
                             .n_frames = 1,
                             .dose_scale = 1};
  KsElement element;

  header->samples = 1;
  while (attributes.pixels.tag == 0 && !attributes.elements.broken &&
         ks_elements_next(&attributes.elements, &element))
    read_file_element(&attributes, &element, header);
  return attributes;
}

static void
apply_palette(const KsAttributes *attributes, KsDicomHeader *header)
{
  const KsElement *layout = &attributes->palette_layout;
  int count = (int)ks_element_get_short(layout, 0), first = (int)ks_element_get_short(layout, 1);

  count = count > 0 ? count : PALETTE_SIZE;
  for (int channel = 0; channel < 3; channel++) {
    if (attributes->palette[channel].length < (gsize)count)
      return;
  }

  header->wide_palette = ks_element_get_short(layout, 2) > 8;
  header->palette = g_new(guint16, 3 << header->bits);
  for (int stored = 0; stored < 1 << header->bits; stored++) {
    int offset = header->is_signed ? (gint16)stored - (gint16)first : stored - first;
    int entry = CLAMP(offset, 0, count - 1);

    for (int channel = 0; channel < 3; channel++) {
      const KsElement *table = &attributes->palette[channel];

      header->palette[3 * stored + channel] = table->length >= 2 * (gsize)count
                                                  ? ks_element_get_short(table, entry)
                                                  : table->value[entry];
    }
  }
}

/* A dose grid lists where its planes lie along the normal. */
static void
apply_dose_offsets(const KsAttributes *attributes, KsDicomHeader *header)
{
  g_autofree double *offsets = g_new(double, header->n_frames);
  double normal[3];

  if (ks_element_get_numbers(&attributes->dose_offsets, offsets, header->n_frames) <
      header->n_frames)
    return;
  ks_frame_get_normal(&attributes->shared, normal);
  for (gsize i = 0; i < header->n_frames; i++) {
    for (int axis = 0; axis < 3; axis++)
      header->frames[i].position[axis] += (offsets[i] - offsets[0]) * normal[axis];
  }
}

/* Nuclear medicine gives the first slice's position and a step. */
static void
apply_slice_spacing(const KsAttributes *attributes, KsDicomHeader *header)
{
  double normal[3];

  ks_frame_get_normal(&attributes->shared, normal);
  for (gsize i = 0; i < header->n_frames; i++) {
    for (int axis = 0; axis < 3; axis++)
      header->frames[i].position[axis] +=
          (double)i * attributes->shared.slice_spacing * normal[axis];
  }
}

void
ks_attributes_apply(KsAttributes *attributes, KsDicomHeader *header)
{
  gboolean is_enhanced = attributes->per_frame.tag != 0;
  KsElements items = {0};
  KsElement item;

  if (is_enhanced)
    items = ks_elements_enter(&attributes->elements, &attributes->per_frame);
  for (gsize i = 0; i < header->n_frames; i++) {
    KsFrame *frame = &header->frames[i];

    *frame = attributes->shared;
    frame->index = i;
    if (ks_elements_next(&items, &item))
      read_item(attributes, &items, &item, frame);
    frame->slope = (frame->slope != 0 ? frame->slope : 1) * attributes->dose_scale;
  }
  attributes->elements.broken |= items.broken;

  if (attributes->shared.has_orientation && attributes->dose_offsets.length > 0)
    apply_dose_offsets(attributes, header);
  else if (attributes->shared.has_orientation && g_str_equal(header->modality, "NM"))
    apply_slice_spacing(attributes, header);
  if (g_str_equal(header->photometric, "PALETTE COLOR") && header->samples == 1 &&
      header->bits <= 16)
    apply_palette(attributes, header);
}
