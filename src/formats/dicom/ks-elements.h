/* Walks the data elements of a DICOM file where they lie. GDCM's reader would allocate whatever a
 * length claims, pad a cut-off file with zeros, and abort on one odd file in a folder. */
#pragma once

#include "base/ks-base.h"

#define KS_TAG_ITEM 0xFFFEE000

typedef struct {
  const guint8 *at, *end;
  gboolean implicit, big_endian;
  gboolean broken; /* an element ran past the end, or was nested too deeply */
  guint depth;
} KsElements;

typedef struct {
  guint32 tag;
  char vr[3]; /* empty if implicit */
  const guint8 *value;
  gsize length;
  gboolean delimited; /* it stated no length, and `length` was found by walking */
  gboolean big_endian;
} KsElement;

/* Starts on a data set, and tells its encoding from its first element. */
KsElements ks_elements_start(const guint8 *bytes, gsize size);

/* FALSE at the end, or when `broken` is set. */
gboolean ks_elements_next(KsElements *elements, KsElement *element);

/* The items of a sequence, or the elements of an item. */
KsElements ks_elements_enter(const KsElements *parent, const KsElement *element);

/* One value of a 16-bit element; 0 if it has too few. */
guint ks_element_get_short(const KsElement *element, gsize index);

/* Copies the text without its padding, cut to fit. */
void ks_element_get_text(const KsElement *element, char *text, gsize size);

/* Reads up to `count` numbers written as text, and returns how many were good. */
gsize ks_element_get_numbers(const KsElement *element, double *numbers, gsize count);
