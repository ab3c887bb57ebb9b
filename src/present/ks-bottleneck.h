/* What holds a result back, judged against its device's measured peaks, and what to try next. */
#pragma once

#include "model/result/ks-result.h"

typedef enum {
  KS_BOTTLENECK_TRANSFERS,
  KS_BOTTLENECK_MEMORY,
  KS_BOTTLENECK_ARITHMETIC,
  KS_BOTTLENECK_LAUNCH,
  KS_BOTTLENECK_UNCLEAR,    /* nothing that is known comes near its peak */
  KS_BOTTLENECK_UNMEASURED, /* the device's peaks are missing */
} KsBottleneckKind;

/* The kinds before KS_BOTTLENECK_UNCLEAR have a share. */
#define KS_N_SHARES KS_BOTTLENECK_UNCLEAR

typedef struct {
  const char *label;
  double share; /* of the peak, which it can exceed; for launches, of the time; 0 if unknown */
  char *text;   /* "3.91 TB/s, 89% of the peak"; NULL where it does not apply */
} KsShare;

typedef struct {
  KsPeaks peaks;
  KsBottleneckKind kind, kernel_kind; /* with transfers, and without */
  KsShare shares[KS_N_SHARES];
  char *sentence, *advice;
} KsBottleneck;

/* Takes the result's own peaks if it came with any, and else those remembered for its device. */
KsBottleneck *ks_bottleneck_new(const KsResult *result);
void ks_bottleneck_free(KsBottleneck *bottleneck);
json_t *ks_bottleneck_to_json(const KsBottleneck *bottleneck);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsBottleneck, ks_bottleneck_free)
