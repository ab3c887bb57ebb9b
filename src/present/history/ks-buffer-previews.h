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
  KsPreview *preview; /* set by ks_buffer_previews_load(); NULL where there is no preview */
  char *facts;        /* likewise, but never NULL: shape, type and range on two lines */
} KsBufferPreview;

/* Reads no data. */
GPtrArray *ks_buffer_previews_list(const KsResult *result);

/* Reads whole arrays, so keep it off the main loop. FALSE if a saved preview is damaged. */
gboolean ks_buffer_previews_load(GPtrArray *previews);

/* "image (input)" */
char *ks_buffer_preview_dup_title(const KsBufferPreview *shown);

/* The SHA-256 of a saved input's values, or "". */
char *ks_buffer_preview_dup_hash(const KsBufferPreview *shown);
