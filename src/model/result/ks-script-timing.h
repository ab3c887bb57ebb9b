/* The user's Python function on the same data, or a time that they typed in. It is a second
 * comparison, and never the baseline. */
#pragma once

#include "model/result/ks-result.h"

struct KsScriptTiming {
  gboolean is_typed;   /* `total` has that one time, and nothing was run */
  KsTimingState state; /* never KS_TIMING_SKIPPED */
  KsSamples total;     /* the call alone */
  char *software;      /* "Python 3.11.2, NumPy 1.24.2"; may be NULL */
  GPtrArray *comparisons;
  char *left_out; /* the outputs that it did not return, or NULL */

  /* These may name files or quote data, so they are not saved. Either may be NULL. */
  char *problem, *printed;
};

/* It counts as failed until its state is set. */
KsScriptTiming *ks_script_timing_new(void);
KsScriptTiming *ks_script_timing_ref(KsScriptTiming *timing);
void ks_script_timing_unref(KsScriptTiming *timing);
