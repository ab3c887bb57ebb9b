/* The same experiment at other sizes. One large buffer gives the size, and keeps its aspect. What
 * is written in terms of it follows by itself; here files, and numbers that repeat one of its
 * sides, are made to follow too. */
#pragma once

#include "plan/resolve/ks-planner.h"

typedef struct KsResizer KsResizer;

typedef struct {
  KsExperiment *experiment;
  KsInputs *inputs; /* with its files cropped or tiled */
  KsPlan *plan;     /* may have errors */
  KsShape size;
} KsResized;

/* Borrows all four; `inputs` must be up to date. Fails if the experiment cannot run as it is, or
 * if its size cannot be varied. */
KsResizer *ks_resizer_new(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
                          const KsDevice *device, GError **error);
void ks_resizer_free(KsResizer *self);

/* The experiment's own size, and its plan. */
const KsShape *ks_resizer_get_size(const KsResizer *self);
const KsPlan *ks_resizer_get_plan(const KsResizer *self);

/* A size is asked for by its longest side. These give the experiment's own, the number of axes
 * that vary, and the elements that another comes to. */
gsize ks_resizer_get_side(const KsResizer *self);
guint ks_resizer_count_axes(const KsResizer *self);
double ks_resizer_count_at(const KsResizer *self, gsize side);

/* Adds sentences on what is varied. */
void ks_resizer_describe(const KsResizer *self, GPtrArray *sentences);

/* `resized` must be zeros. Fails only for want of memory. */
gboolean ks_resizer_make(const KsResizer *self, gsize side, KsResized *resized, GError **error);
void ks_resized_clear(KsResized *resized);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsResizer, ks_resizer_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsResized, ks_resized_clear)
