/* Getting a link's output to the next without leaving the device. That is done only where it gives
 * the very bytes that the next link would have been sent. */
#pragma once

#include "run/ks-prepare.h"

typedef struct {
  const KsPrepared *giver; /* executed */
  KsDeviceRun *giver_run;
  guint given;       /* the index of its output */
  KsPrepared *taker; /* about to be */
} KsHandOver;

/* FALSE if the two differ in their type, their layout or their driver. */
gboolean ks_hand_over_directly(const KsHandOver *hand_over);

/* What is left of one that has executed: enough to plan it for a slab. */
typedef struct {
  KsPrepared planned; /* only its request and its plan */
  KsDeviceRun *device_run;
} KsConverter;

void ks_converter_free(KsConverter *converter);

/* Through a kernel of our own, which is executed on `place`. Where none can do it, that is no
 * error, and `converter` stays NULL. */
gboolean ks_hand_over_converted(const KsHandOver *hand_over, KsDeviceRun *place,
                                KsConverter **converter, GError **error);
