/* What a build's messages come down to. All take messages that still point into the
 * composed text. */
#pragma once

#include "model/program/ks-program.h"
#include "source/ks-include-expander.h"

/* Lists the program's macros: those that the errors ask for, and those that an #if tests. */
void ks_advise_macros(KsProgram *program, const KsExpandedSource *expanded);

/* The included file that the compiler could not find, or NULL. */
char *ks_advise_missing_header(const KsProgram *program);

/* Sentences that name why the program did not build; none where the compiler said it best.
 * `abilities` is the worker's account of the device. Macros must have been listed. */
GStrv ks_advise_causes(const KsProgram *program, const KsExpandedSource *expanded,
                       const char *source_path, const char *device_name, const json_t *abilities);

/* Adds a sentence for each file beside the source that has a function or type which it lacks. */
void ks_advise_neighbours(GPtrArray *causes, const KsProgram *program, const char *source_path);

/* Whether OpenCL itself defines the name, on some device or in some version. */
gboolean ks_name_is_reserved(const char *name);
