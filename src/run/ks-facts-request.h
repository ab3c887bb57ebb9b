/* Has Clang read what a driver has built. */
#pragma once

#include "model/program/ks-program.h"
#include "source/ks-include-expander.h"

/* `described` is a driver's worker's "program". Where Clang cannot help, the program says why. */
KsProgram *ks_program_read_with_facts(const json_t *described, const KsExpandedSource *expanded,
                                      const char *folder, GCancellable *cancellable);
