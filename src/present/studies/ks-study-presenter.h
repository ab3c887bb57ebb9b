/* The ways to show and save a study, so that the window and the command line treat all alike. */
#pragma once

#include "base/ks-json.h"
#include "present/charts/ks-canvas.h"
#include "present/studies/ks-sheet.h"

#define KS_STUDY_PRESENTER_MIN_WIDTH 440

typedef struct {
  KsSheet *(*describe)(gconstpointer study);
  double (*get_height)(gconstpointer study); /* of the chart, at any width */
  void (*draw)(gconstpointer study, const KsCanvas *canvas, double width);
  json_t *(*to_json)(gconstpointer study);
  char *(*to_csv)(gconstpointer study);
} KsStudyPresenter;

extern const KsStudyPresenter ks_sweep_presenter;   /* of a KsSweep */
extern const KsStudyPresenter ks_ranking_presenter; /* of a KsRanking */

/* Each may be called from any thread, and leaves an existing file whole if it fails. The first
 * writes a page that stands alone; the last lets the extension choose, .json included. */
gboolean ks_study_presenter_save_chart(const KsStudyPresenter *presenter, gconstpointer study,
                                       const char *path, GError **error);
gboolean ks_study_presenter_save_csv(const KsStudyPresenter *presenter, gconstpointer study,
                                     const char *path, GError **error);
gboolean ks_study_presenter_save(const KsStudyPresenter *presenter, gconstpointer study,
                                 const char *path, GError **error);
