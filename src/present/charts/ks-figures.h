/* What the chart shows, apart from how it is drawn. */
#pragma once

#include "model/result/ks-result.h"

#define KS_MOST_FIGURES 4
#define KS_N_PARTS 3

typedef enum {
  KS_CONTENDER_DEVICE,
  KS_CONTENDER_BASELINE,
  KS_CONTENDER_SCRIPT,
  KS_N_CONTENDERS,
} KsContender;

typedef struct {
  KsSamples time;    /* all zeros where there is no bar; `values` is not used */
  gboolean at_least; /* the run was stopped at this time */
  char *text;        /* "1.20 ms", "at least 30.0 s", or why there is no bar */
  KsContender side;
} KsBar;

/* Each has its own linear scale: times a thousandfold apart stay readable, and lengths stay true.
 */
typedef struct {
  const char *title, *caption;
  KsBar bars[2]; /* the device, then the baseline or the script */
  char *rank;    /* "31× faster"; NULL where nothing is claimed */
} KsFigure;

/* Upload, kernel or download; or one step of a pipeline. */
typedef struct {
  const char *title;
  double share;
  char *text; /* "1.20 ms · 45%" */
} KsPart;

typedef struct {
  char *names[KS_N_CONTENDERS],
      *details[KS_N_CONTENDERS];     /* a detail may be NULL, as may the script */
  KsFigure figures[KS_MOST_FIGURES]; /* the headline first */
  int n_figures;
  char *split_title; /* NULL for a device with no transfers */
  KsPart parts[KS_N_PARTS];
  gboolean overlaps; /* their shares of the whole time then add up to more than 1 */
  char *steps_title; /* NULL unless there are several */
  KsPart *steps;     /* their titles belong to the result */
  guint n_steps;
} KsFigures;

KsFigures *ks_figures_new(const KsResult *result);
void ks_figures_free(KsFigures *figures);

/* "45%", or "under 1%". */
char *ks_figures_format_share(double share);

/* "With transfers"; a CPU has none, so its headline is "Whole run". */
const char *ks_figures_headline(const KsResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsFigures, ks_figures_free)
