/* What the user asks a run to be compared with, besides the baseline. It is no part of an
 * experiment or a result, so opening those can never run it. */
#pragma once

#include "base/ks-base.h"

typedef struct {
  char *path;     /* of a Python file; NULL for a time that was typed in */
  char *python;   /* the program */
  double seconds; /* that time */
} KsScript;

/* `python` is a program, or an environment's folder; NULL or "" takes the one on the PATH. */
KsScript *ks_script_new(const char *path, const char *python, GError **error);

/* From "2.5 s", "40 ms" or "3 min". */
KsScript *ks_script_new_typed(const char *time, GError **error);

KsScript *ks_script_ref(KsScript *script);
void ks_script_unref(KsScript *script);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsScript, ks_script_unref)
