/* The arrays of a result that are worth showing: its inputs, then its outputs. */
#pragma once

#include "model/result/ks-result.h"
#include "present/slices/ks-preview.h"

/* Later ones have no preview, which bounds a saved result's size. */
#define KS_MAX_PREVIEWS 12

/* The first four fields belong to the result. */
typedef struct {
  const char *name;
  guint buffer;   /* its place in the result's list */
  KsArray *array; /* NULL in a saved result */
  json_t *saved;  /* NULL in any other */
  gboolean is_output;
  KsSketch *sketch; /* set by ks_exhibits_load(); NULL where there is no preview */
  char *facts;      /* likewise, but never NULL: shape, type and range on two lines */
} KsExhibit;

/* Reads no data. */
GPtrArray *ks_exhibits_list(const KsResult *result);

/* Reads whole arrays, so keep it off the main loop. FALSE if a saved preview is damaged. */
gboolean ks_exhibits_load(GPtrArray *exhibits);

/* "image (input)" */
char *ks_exhibit_dup_title(const KsExhibit *exhibit);

/* The SHA-256 of a saved input's values, or "". */
char *ks_exhibit_dup_hash(const KsExhibit *exhibit);
