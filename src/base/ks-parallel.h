/* Using every core, and their vector units, on large arrays. */
#pragma once

#include "base/ks-base.h"

/* Compiles a function for wide vectors too; the processor's best is chosen at start-up. */
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__)
#define KS_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define KS_VECTORISED
#endif

/* Returns FALSE to stop the loop. */
typedef gboolean (*KsPartFunc)(gsize part, gpointer data);

/* Calls `func` for each part below `n_parts`, on several threads, and waits. FALSE if stopped. */
gboolean ks_parallel_for(gsize n_parts, KsPartFunc func, gpointer data);

/* One core cannot keep the memory busy. */
void ks_parallel_copy(gpointer to, gconstpointer from, gsize bytes);
