/* Numbers with a shape, in shared memory. Whoever makes an array fills it in; once it has been
 * handed on, nobody changes it, so any thread may read it. */
#pragma once

#include "array/ks-dtype.h"
#include "array/ks-geometry.h"
#include "base/ks-json.h"
#include "base/ks-platform.h"

/* How many values are handled at a time when an array is read as doubles. */
#define KS_BLOCK 2048

typedef struct {
  guint n_axes;
  gsize size[KS_MAX_AXES]; /* slowest axis first */
} KsShape;

/* The number of values; G_MAXSIZE if that overflows. */
gsize ks_shape_count(const KsShape *shape);
/* The width, height or depth, for 0, 1 or 2. The depth takes in all further axes. */
gsize ks_shape_get_side(const KsShape *shape, guint side);
gboolean ks_shape_equal(const KsShape *a, const KsShape *b);

/* For people, fastest axis first as in "width × height": "640 × 480". */
char *ks_shape_to_string(const KsShape *shape);
/* The same, but a lone side is written as a count: "1,048,576". */
char *ks_shape_format(const KsShape *shape);
json_t *ks_shape_to_json(const KsShape *shape);
gboolean ks_shape_from_json(const json_t *list, KsShape *shape);

typedef struct {
  double min, max, sum; /* NaN skipped; min and max are NaN if nothing else is there */
  double finite_min, finite_max;
  guint64 n_nan, n_infinite;
  gboolean whole;        /* every finite value is a whole number */
  gboolean fits_float32; /* every value survives a trip through float32 */
} KsSummary;

typedef struct {
  KsDtype dtype;
  KsShape shape;
  gsize count;
  gpointer data; /* native byte order, last axis fastest */

  KsDtype stored;    /* the type in the file, before any scaling */
  gboolean colour;   /* the last axis is grey and alpha (2), RGB (3) or RGBA (4) */
  gboolean untyped;  /* raw bytes, which take the type of the argument they are bound to */
  gboolean is_draft; /* only one plane is new, and the rest is an earlier run's; see ks-peek.h */

  KsGeometry geometry;
  KsCalibration calibration;
  /* A GRefString of the JSON request that loaded the DICOM series which this is, or comes from;
   * otherwise NULL. It holds a path, so only the decoder is ever told it. */
  char *series;

  /*< private >*/
  KsShared *shared;
  KsSummary *summary;
  double *levels[2]; /* see ks-levels.h */
} KsArray;

/* All zeros. Fails with KS_ERROR_MEMORY, without touching memory, if it cannot fit. */
KsArray *ks_array_new(KsDtype dtype, const KsShape *shape, GError **error);

/* The same memory as another type or shape, which must not need more bytes. */
KsArray *ks_array_view(KsArray *array, KsDtype dtype, const KsShape *shape);
KsArray *ks_array_ref(KsArray *array);
#define ks_array_ref_if_set(array) ((array) != NULL ? ks_array_ref(array) : NULL)
void ks_array_unref(KsArray *array);

/* Gives a new array the geometry, calibration and series of the one that it is made from. */
void ks_array_describe_like(KsArray *array, const KsArray *like);

#define ks_array_bytes(array) ((array)->count * ks_dtype_size((array)->dtype))

/* Writes `count` values of a new array from `start` on. Returns FALSE to give up. */
typedef gboolean (*KsFillFunc)(KsArray *array, gsize start, gsize count, gpointer data);

/* The fast way to fill a new array: in pieces, on several threads. FALSE if `fill` gave up. */
gboolean ks_array_fill(KsArray *array, KsFillFunc fill, gpointer data);

/* One that copies from `data`, which has values of the array's type. */
gboolean ks_array_copy_piece(KsArray *array, gsize start, gsize count, gpointer data);

double ks_array_get(const KsArray *array, gsize index);

/* Reads up to KS_BLOCK values from `start` on, and returns how many. */
gsize ks_array_read_block(const KsArray *array, gsize start, double *values);

/* Reads the whole array the first time, so keep that off the main loop. The answer travels with
 * the array between processes. */
const KsSummary *ks_array_summarize(KsArray *array);

/* Describes the array for another process, which must open it while this one still holds it. */
json_t *ks_array_to_json(KsArray *array);
KsArray *ks_array_from_json(const json_t *description, GError **error);

/* For memory that was given to be worked in; see ks_shared_open_writable(). */
KsArray *ks_array_from_json_writable(const json_t *description, GError **error);

/* A list of KsArray that may hold NULLs. */
GPtrArray *ks_array_list_new(void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsArray, ks_array_unref)
