/* Writing TIFF: a page for each slice, uncompressed, in the array's own type. */
#include "formats/tiff/ks-tiff.h"

#define STRIP_SIZE ((gsize)1 << 20)

/* More than a page's directory takes. */
#define PAGE_OVERHEAD 1024

typedef struct {
  const KsArray *array;
  guint n_axes; /* without the channels */
  gsize width, height, channels, n_pages;
  guint64 start; /* of the values in the file */
  gboolean imagej;
} Plan;

static void
append_number(GString *text, const char *key, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (number > 0)
    g_string_append_printf(text, "%s=%s\n", key,
                           g_ascii_formatd(digits, sizeof digits, "%.15g", number));
}

/* ImageJ's description has a place for the slice spacing; tifffile's, for any number of axes. */
static char *
describe(const Plan *plan)
{
  const KsShape *shape = &plan->array->shape;
  const KsGeometry *geometry = &plan->array->geometry;

  if (!plan->imagej) {
    g_autoptr(json_t) object = json_pack("{so}", "shape", ks_shape_to_json(shape));

    return ks_json_to_string(object, FALSE);
  }

  GString *text = g_string_new("ImageJ=1.11a\n");
  append_number(text, "images", (double)plan->n_pages);
  if (plan->n_axes > 2)
    append_number(text, "slices", (double)shape->size[plan->n_axes - 3]);
  if (plan->n_axes > 3) {
    append_number(text, "frames", (double)shape->size[0]);
    append_number(text, "finterval", geometry->time_step);
    g_string_append(text, "hyperstack=true\n");
  }
  if (geometry->spacing[0] > 0)
    g_string_append(text, "unit=mm\n");
  append_number(text, "spacing", geometry->spacing[2]);
  return g_string_free(text, FALSE);
}

static void
set_tags(TIFF *tiff, const Plan *plan, gsize rows_per_strip)
{
  const KsDtypeInfo *type = ks_dtype_info(plan->array->dtype);
  const double *spacing = plan->array->geometry.spacing;

  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (guint32)plan->width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (guint32)plan->height);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (guint32)rows_per_strip);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)plan->channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, (int)type->size * 8);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
               type->kind == 'f'   ? SAMPLEFORMAT_IEEEFP
               : type->kind == 'i' ? SAMPLEFORMAT_INT
                                   : SAMPLEFORMAT_UINT);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
               plan->channels >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (plan->channels % 2 == 0)
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (guint16[]){EXTRASAMPLE_UNASSALPHA});
  if (spacing[0] > 0 && spacing[1] > 0) {
    double unit = plan->imagej ? 1 : 10;

    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, plan->imagej ? RESUNIT_NONE : RESUNIT_CENTIMETER);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, unit / spacing[0]);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, unit / spacing[1]);
  }
}

/* ImageJ takes a stack's values to be in one run, but libtiff adds each strip and directory at the
 * end of the file. So it is told where that end is. */
static gboolean
write_page(KsTiff *file, const Plan *plan, gsize page)
{
  TIFF *tiff = file->tiff;
  gsize row_size = plan->width * plan->channels * ks_dtype_size(plan->array->dtype);
  gsize rows = CLAMP(STRIP_SIZE / row_size, 1, plan->height);
  guint8 *values = (guint8 *)plan->array->data + page * plan->height * row_size;

  set_tags(tiff, plan, rows);
  if (page == 0) {
    g_autofree char *description = describe(plan);

    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description);
  }
  for (gsize y = 0; y < plan->height; y += rows) {
    tmsize_t size = (tmsize_t)(MIN(rows, plan->height - y) * row_size);

    file->end = plan->start + (page * plan->height + y) * row_size;
    if (TIFFWriteRawStrip(tiff, y / rows, values + y * row_size, size) != size)
      return FALSE;
  }
  file->end = page == 0 ? plan->start + ks_array_bytes(plan->array) : 0;
  return TIFFWriteDirectory(tiff);
}

gboolean
ks_tiff_write(KsArray *array, KsSink *sink, GError **error)
{
  const gsize *size = array->shape.size;
  guint n_axes = array->shape.n_axes - (array->colour ? 1 : 0);
  Plan plan = {array,
               n_axes,
               .width = n_axes > 0 ? size[n_axes - 1] : 1,
               .height = n_axes > 1 ? size[n_axes - 2] : 1,
               .channels = array->colour ? size[n_axes] : 1,
               .imagej = n_axes >= 2 && n_axes <= 4};

  if (array->count == 0 || MAX(plan.width, plan.height) > G_MAXUINT32)
    return ks_fail(error, KS_ERROR_FILE, _("A TIFF cannot have this size. Save as .npy instead."));
  plan.n_pages = array->count / (plan.width * plan.height * plan.channels);

  gsize bytes = ks_array_bytes(array);
  g_autoptr(KsTiff) file =
      ks_tiff_create(sink, bytes + bytes / 1024 + plan.n_pages * PAGE_OVERHEAD > G_MAXUINT32);
  gboolean written = file->tiff != NULL;
  plan.start = ftello(sink->file);
  for (gsize page = 0; written && page < plan.n_pages; page++)
    written = write_page(file, &plan, page);
  return (written && file->write_errno == 0) || ks_tiff_fail(file, error);
}
