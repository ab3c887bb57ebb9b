/* Telling rounding at an edge from a bug, by evidence. OpenCL lets devices round a function or a
 * product within a sum differently. So the CPU runs the kernel again with those results shaken by a
 * few last digits, and a value that differs is excused if it moved as much then. */
#pragma once

#include "run/ks-prepare.h"

/* Compares the plan's buffer `index`. Only where it differs are the extra runs made, which `stop`
 * ends. */
KsComparison *ks_compare_output(KsPrepared *prepared, guint index, const KsArray *actual,
                                const KsArray *expected, GCancellable *stop);
