/* The names of structs' members, which OpenCL does not tell. Types and offsets are then asked of
 * the compiler, so macros and alignment need no understanding here. */
#pragma once

#include "base/ks-base.h"

typedef struct KsStructScan KsStructScan;

KsStructScan *ks_struct_scan_new(const char *source);
void ks_struct_scan_free(KsStructScan *scan);

/* The way to each number or vector in a type, such as ".lights[0].pos", with the #if lines between
 * them. A type that is neither struct nor array has the one path "". */
GStrv ks_struct_scan_dup_paths(const KsStructScan *scan, const char *type_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsStructScan, ks_struct_scan_free)
