/* What a kernel's bounds checks and array indices say about its sizes. Names alone mislead: a
 * transpose's first axis may run over rows, and a matrix product's output is shaped like neither
 * input. */
#pragma once

#include "model/program/ks-program.h"

/* Sets the kernel's `bounds` and its buffers' `sides`, from ks_source_scan_dup_code()'s text. */
void ks_index_hints_read(KsKernel *kernel, const char *code);
