/* The buffers that an execution left, read from its worker's reply. */
#pragma once

#include "array/ks-peek.h"
#include "model/result/ks-result.h"
#include "plan/ks-plan.h"

/* Each list has an item for each of the plan's buffers. */
typedef struct {
  GPtrArray *after; /* KsArray; NULL for those that were not downloaded */
  GPtrArray *bytes; /* the same in the device's layout, with KS_DEVICE_RUN_KEEP_BYTES */
  GArray *roles;    /* KsRole; a native version has none */
  GArray *changed;  /* gboolean; likewise */
  gboolean any_changed;
  double seconds; /* of the kernels alone, without any compiling at their launch */
  KsNetwork network;
  char *printed;
  guint64 printed_dropped;
  char *ignored; /* by a native version: see ks_native_dup_ignored() */
} KsOutputs;

KsOutputs *ks_outputs_new(void);
void ks_outputs_free(KsOutputs *outputs);

typedef struct {
  gboolean keeps_bytes;
  /* Of this buffer only a plane comes, and goes into `earlier`, unless that is NULL. */
  guint peeked;
  KsPeek plane;
  const KsArray *earlier;
} KsOutputWishes;

/* Adds the next buffer. `data` is NULL or null if it was not downloaded, and may name one of the
 * arrays that were `lent`. */
gboolean ks_outputs_add(KsOutputs *outputs, const KsOutputWishes *wishes,
                        const KsPlanBuffer *buffer, const json_t *data, GPtrArray *lent,
                        GError **error);

/* From the "buffers" of a reply to "execute". */
KsOutputs *ks_outputs_read(const KsOutputWishes *wishes, const KsPlan *plan, const json_t *buffers,
                           GPtrArray *lent, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsOutputs, ks_outputs_free)
