/* What one execution asks of a device, as far as that can be told without watching it. */
#pragma once

#include "base/ks-base.h"

typedef struct {
  double bytes;      /* if each launch goes through each of its buffers once */
  double operations; /* 0 unless the experiment gives them */
  double launches;
  gboolean is_double; /* a buffer holds doubles */
} KsWorkload;
