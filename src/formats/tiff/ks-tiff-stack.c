/* The first page's description, where ImageJ, OME and tifffile keep the axes and the spacing. */
#include "formats/tiff/ks-tiff.h"

#include <math.h>

#define MILLIMETRES_PER_INCH 25.4

/* Up to this, dots per inch are what a program put in for want of a measurement. */
#define SCREEN_DPI 96.5

static char *
find_match(const char *text, const char *before, const char *key, const char *after)
{
  g_autofree char *pattern = g_strconcat(before, key, after, NULL);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;

  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* ImageJ has lines of key=value, and OME has XML attributes. */
static char *
find_text(const char *description, const char *key)
{
  return find_match(description, "\\s", key, "=\"?([^\"\\r\\n]*)");
}

/* 0 unless it is there, and positive. */
static double
find_number(const char *description, const char *key)
{
  g_autofree char *text = find_text(description, key);
  double number = text != NULL ? fabs(g_ascii_strtod(text, NULL)) : 0;

  return number < G_MAXUINT32 ? number : 0;
}

/* The unit that `key` names, in millimetres or seconds; 0 if it is no known one. */
static double
find_unit(const char *description, const char *key, double usual)
{
  static const struct {
    const char *pattern;
    double size;
  } units[] = {
      {"^(nm|nanomet.*)$", 1e-6},
      {"^(microns?|micromet.*|(u|\xb5|µ|μ|\\\\u00B5|&#181;)m)$", 1e-3},
      {"^(mm|millimet.*|s|sec.*)$", 1},
      {"^(cm|centimet.*)$", 10},
      {"^(m|meters?)$", 1e3},
      {"^inch(es)?$", MILLIMETRES_PER_INCH},
      {"^(ms|msec)$", 1e-3},
      {"^min", 60},
  };
  g_autofree char *name = find_text(description, key);

  for (gsize i = 0; name != NULL && i < G_N_ELEMENTS(units); i++) {
    if (g_regex_match_simple(units[i].pattern, name, G_REGEX_RAW | G_REGEX_CASELESS, 0))
      return units[i].size;
  }
  return name != NULL ? 0 : usual;
}

static void
add_axis(KsTiffStack *stack, char name, double size, double least)
{
  if (size < least)
    return;
  stack->names[stack->pages.n_axes] = name;
  stack->pages.size[stack->pages.n_axes++] = (gsize)size;
}

/* `unit` is in millimetres; 0 to go by the page's own. */
static void
read_resolution(TIFF *tiff, double unit, KsGeometry *geometry)
{
  float resolution[2] = {0, 0};
  guint16 tagged = RESUNIT_NONE;

  TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &resolution[0]);
  TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &resolution[1]);
  TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &tagged);
  if (unit == 0 && tagged == RESUNIT_CENTIMETER)
    unit = 10;
  if (unit == 0 && tagged == RESUNIT_INCH && resolution[0] > SCREEN_DPI)
    unit = MILLIMETRES_PER_INCH;
  for (int axis = 0; axis < 2 && resolution[0] > 0 && resolution[1] > 0; axis++)
    geometry->spacing[axis] = unit / resolution[axis];
}

static void
read_imagej(TIFF *tiff, const char *text, KsTiffStack *stack)
{
  double unit = find_unit(text, "unit", 0);

  stack->n_images = (gsize)find_number(text, "images");
  add_axis(stack, 'T', find_number(text, "frames"), 1);
  add_axis(stack, 'Z', find_number(text, "slices"), 1);
  add_axis(stack, 'C', find_number(text, "channels"), 2);
  read_resolution(tiff, unit, &stack->geometry);
  stack->geometry.spacing[2] = find_number(text, "spacing") * find_unit(text, "zunit", unit);
  stack->geometry.time_step = find_number(text, "finterval") * find_unit(text, "tunit", 1);
}

static void
read_ome(const char *text, KsTiffStack *stack)
{
  g_autofree char *order = find_match(text, "\\s", "DimensionOrder", "=\"XY([ZCT]{3})\"");

  for (int i = 2; order != NULL && i >= 0; i--) {
    char key[] = {'S', 'i', 'z', 'e', order[i], '\0'};

    add_axis(stack, order[i], find_number(text, key), 2);
  }
  for (int axis = 0; axis < 3; axis++) {
    g_autofree char *key = g_strdup_printf("PhysicalSize%c", 'X' + axis);
    g_autofree char *unit = g_strconcat(key, "Unit", NULL);

    if (find_number(text, key) > 0)
      stack->geometry.spacing[axis] = find_number(text, key) * find_unit(text, unit, 1e-3);
  }
}

void
ks_tiff_describe(TIFF *tiff, KsTiffStack *stack)
{
  const char *text = "";

  *stack = (KsTiffStack){0};
  TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
  read_resolution(tiff, 0, &stack->geometry);
  if (g_str_has_prefix(text, "ImageJ=")) {
    read_imagej(tiff, text, stack);
  } else if (strstr(text, "<OME") != NULL) {
    read_ome(text, stack);
  } else {
    g_autoptr(json_t) object = json_loads(text, 0, NULL);

    if (!ks_shape_from_json(json_object_get(object, "shape"), &stack->whole))
      stack->whole.n_axes = 0;
  }
}
