/* Edits to a pipeline that need to know its kernels. `plan` must have the experiment's steps. */
#pragma once

#include "plan/ks-plan.h"

/* Adds a step that runs the source's next kernel. */
void ks_wiring_add_step(KsExperiment *experiment, const KsPlan *plan);

/* A later step is wired to read what the one before it wrote, unless the names say so already. */
void ks_wiring_set_kernel(KsExperiment *experiment, const KsPlan *plan, guint index,
                          const char *name);

/* `stem`, or "stem2" and so on if a step uses a buffer of that name. */
char *ks_wiring_dup_free_name(const KsPlan *plan, const char *stem);
