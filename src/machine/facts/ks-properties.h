/* The one table of OpenCL properties: workers query by it, and people read by it. */
#pragma once

#include "base/ks-json.h"

/* How a driver encodes a value, and how it reads. The comments give its form in the facts. */
typedef enum {
  KS_VALUE_TEXT,
  KS_VALUE_BOOL,
  KS_VALUE_COUNT, /* this and the next five: a number */
  KS_VALUE_HEX,
  KS_VALUE_BYTES,
  KS_VALUE_BITS,
  KS_VALUE_MEGAHERTZ,
  KS_VALUE_NANOSECONDS,
  KS_VALUE_COUNTS, /* this and the next three: a list of numbers */
  KS_VALUE_SIZES,
  KS_VALUE_EXTENTS,
  KS_VALUE_KIBIBYTES,
  KS_VALUE_VERSION,  /* "3.0.0" */
  KS_VALUE_VERSIONS, /* ["cl_khr_icd 1.0.0"] */
  KS_VALUE_ENUM,     /* "CL_LOCAL" */
  KS_VALUE_DEVICE_TYPE,
  KS_VALUE_FLAGS, /* this and the next two: ["CL_FP_DENORM"] */
  KS_VALUE_ENUMS,
  KS_VALUE_LONG_ENUMS,
  KS_VALUE_QUEUE_FAMILIES, /* ["ccs × 4"] */
  KS_VALUE_UUID,
  KS_VALUE_LUID,
  KS_VALUE_PCI_KHR,
  KS_VALUE_PCI_AMD,
} KsValueType;

/* The names of consecutive values or bits, from `first` on. Any other is given in hexadecimal. */
typedef struct {
  const char *prefix, *suffix;
  guint first;
  const char *stems; /* separated by spaces */
} KsValueNames;

/* In the facts, a query that failed has the value {"error": "CL_INVALID_VALUE"}. Texts are not yet
 * translated. */
typedef struct {
  const char *key; /* "CL_DEVICE_NAME" */
  guint code;
  KsValueType type;
  const char *label;
  const char *needs; /* any of these extensions or versions ("2.0" or later, "<2.0"); may be NULL */
  const KsValueNames *names;
  const char *hint;  /* why it matters; may be NULL */
  const char *group; /* only in a heading, which has nothing else */
} KsProperty;

/* Walk these with ks_property_next(). */
extern const KsProperty ks_platform_properties[];
extern const KsProperty ks_device_properties[];
extern const KsProperty ks_kernel_properties[]; /* of the test kernel, once it has run */

/* Start from {table}. */
typedef struct {
  const KsProperty *rest;
  const char *group; /* of the property last returned */
} KsPropertyIter;

/* NULL after the last. */
const KsProperty *ks_property_next(KsPropertyIter *iter);

/* Whether to ask a platform or device with this version ("OpenCL 3.0 CUDA") and extensions. */
gboolean ks_property_applies(const KsProperty *property, const char *version,
                             const char *extensions);

/* The value for people, with its unit; NULL if `properties` has none. */
char *ks_property_format(const KsProperty *property, const json_t *properties);
