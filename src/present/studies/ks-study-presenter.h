/* The ways to show and save a study, so that the window and the command line treat all alike. */
#pragma once

#include "base/ks-json.h"
#include "present/charts/ks-canvas.h"
#include "present/studies/ks-sheet.h"

#define KS_EXHIBIT_MIN_WIDTH 440

typedef struct {
  KsSheet *(*describe)(gconstpointer study);
  double (*get_height)(gconstpointer study); /* of the chart, at any width */
  void (*draw)(gconstpointer study, const KsCanvas *canvas, double width);
  json_t *(*to_json)(gconstpointer study);
  char *(*to_csv)(gconstpointer study);
} KsExhibit;

extern const KsExhibit ks_sweep_exhibit;  /* of a KsSweep */
extern const KsExhibit ks_lineup_exhibit; /* of a KsLineup */

/* Each may be called from any thread, and leaves an existing file whole if it fails. The first
 * writes a page that stands alone; the last lets the extension choose, .json included. */
gboolean ks_exhibit_save_chart(const KsExhibit *exhibit, gconstpointer study, const char *path,
                               GError **error);
gboolean ks_exhibit_save_csv(const KsExhibit *exhibit, gconstpointer study, const char *path,
                             GError **error);
gboolean ks_exhibit_save(const KsExhibit *exhibit, gconstpointer study, const char *path,
                         GError **error);
