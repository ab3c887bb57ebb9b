/* What the type names in a kernel's signature mean on the session's device. */
#pragma once

#include "model/program/ks-program.h"

/* Sets each parameter's size and fields; one whose type stays unknown becomes unsupported. */
void ks_types_resolve(KsProgram *program);
