#include "model/result/ks-script-timing.h"

KsScriptTiming *
ks_script_timing_new(void)
{
  KsScriptTiming *timing = g_atomic_rc_box_new0(KsScriptTiming);

  timing->state = KS_TIMING_FAILED;
  timing->total.values = g_array_new(FALSE, FALSE, sizeof(double));
  timing->comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)ks_comparison_free);
  return timing;
}

KsScriptTiming *
ks_script_timing_ref(KsScriptTiming *timing)
{
  return g_atomic_rc_box_acquire(timing);
}

static void
clear(gpointer data)
{
  KsScriptTiming *timing = data;

  g_array_unref(timing->total.values);
  g_ptr_array_unref(timing->comparisons);
  g_free(timing->software);
  g_free(timing->left_out);
  g_free(timing->problem);
  g_free(timing->printed);
}

void
ks_script_timing_unref(KsScriptTiming *timing)
{
  g_atomic_rc_box_release_full(timing, clear);
}
