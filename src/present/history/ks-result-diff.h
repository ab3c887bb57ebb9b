/* Two runs side by side. */
#pragma once

#include "model/result/ks-result.h"
#include "present/ks-table.h"

typedef struct {
  char *sentence;           /* "The later run is 1.4× faster, beyond the noise." */
  KsTextTable *times;       /* the earlier run, the later one, and the change */
  KsTextTable *differences; /* of device, data, sizes and options; may have no rows */
  char *source_changes;     /* see ks_line_diff() */
} KsContrast;

/* Both must be saved results. */
KsContrast *ks_contrast_new(const KsResult *earlier, const KsResult *later);
void ks_contrast_free(KsContrast *contrast);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsContrast, ks_contrast_free)
