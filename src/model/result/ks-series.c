#include "model/result/ks-series.h"

double
ks_sampling_get_share_done(const KsSampling *series, guint count, double elapsed)
{
  double in_full = MIN((double)count / series->wanted, elapsed / series->enough);
  double cut_short =
      MAX(MIN(count / 3.0, elapsed / series->budget), elapsed / (3 * series->budget));

  return MIN(MAX(MAX(in_full, cut_short), (double)count / series->most), 1);
}
