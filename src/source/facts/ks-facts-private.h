/* Private to facts/: one kernel while it is being read. */
#pragma once

#include "model/program/ks-program.h"
#include "source/clang/ks-blocks.h"
#include "source/clang/ks-builtin.h"
#include "source/facts/ks-sums.h"

/* A load or a store, or one coordinate of an image's. */
typedef struct {
  KsValue *root; /* a parameter, or a __local array */
  const KsBlock *block;
  KsSum index; /* in bytes, or in pixels */
  guint axis;  /* of an image */
  gboolean is_store;
  gboolean is_stretched; /* of an image: see ks_reader_is_stretched */
} KsAccess;

typedef struct {
  const KsIr *ir;
  KsValue *function;
  KsKernel *kernel; /* as the driver described it, and filled in from here */
  GPtrArray *blocks;
  GPtrArray *symbols;
  GHashTable *sums;    /* KsValue to KsSum */
  GHashTable *guards;  /* KsBlock to a list of KsSum, each of which is below 0 there */
  GPtrArray *accesses; /* KsAccess */
  GHashTable *flows;   /* KsValue to what ks-flow.c knows of it */
  KsSymbol *ids[3][3]; /* global, group and local, for each axis */
} KsKernelReader;

/* ks-indices.c */
void ks_reader_follow_indices(KsKernelReader *self);
KsParam *ks_reader_find_param(KsKernelReader *self, KsValue *value); /* NULL if it is none */
KsSum ks_reader_name_size(KsKernelReader *self, const char *name);
/* Of an integer; of a pointer, its offset in bytes. */
KsSum ks_reader_get_sum(KsKernelReader *self, KsValue *value);
/* What a pointer or an image may lead to: parameters, arrays, and NULL for anything else. */
GPtrArray *ks_reader_list_roots(KsValue *pointer);
/* Puts global ids for tiles, and turns of a loop for what only keeps pace with them. */
KsSum ks_reader_simplify(KsKernelReader *self, const KsSum *given, const KsBlock *block);

/* ks-guards.c. What a sum of variables is checked to stay below in `block`, without any margin. */
KsSum ks_reader_find_limit(KsKernelReader *self, const KsSum *moving, const KsBlock *block);

/* How far below that limit. */
gint64 ks_reader_find_margin(KsKernelReader *self, const KsSum *moving, const KsSum *limit,
                             const KsBlock *block);

/* ks-flow.c. A place is an index, a bound or a coordinate, or goes into one. */
void ks_reader_follow_flow(KsKernelReader *self);
gboolean ks_reader_has_id(KsKernelReader *self, KsValue *value);
gboolean ks_reader_is_place(KsKernelReader *self, KsValue *value);
gboolean ks_reader_is_scaled(KsKernelReader *self, KsValue *place);    /* as in x / zoom */
gboolean ks_reader_is_stretched(KsKernelReader *self, KsValue *place); /* as in 2 * x or x / 2 */
gboolean ks_reader_is_uniform(KsKernelReader *self, KsValue *value);   /* throughout a launch */
KsCoordinates ks_reader_find_coordinates(KsKernelReader *self, KsValue *place);
/* Whether no id has a say in who comes there. */
gboolean ks_reader_is_unchecked(KsKernelReader *self, const KsBlock *block);

/* ks-members.c */
void ks_reader_find_idle_fields(KsKernelReader *self);

/* ks-margins.c */
void ks_reader_find_margins(KsKernelReader *self);

/* ks-sides.c. Needs the margins. */
void ks_reader_find_sides(KsKernelReader *self);

/* ks-work.c */
void ks_reader_find_work(KsKernelReader *self);

/* ks-points.c. Needs the work. */
void ks_reader_find_pointwise(KsKernelReader *self);

/* ks-uses.c. Also lists the accesses. */
void ks_reader_find_uses(KsKernelReader *self);
