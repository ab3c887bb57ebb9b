/* The sentences under a verdict. Only ks-verdict.c needs this. */
#pragma once

#include "model/result/ks-verdict.h"

/* `verdict` must be complete but for its remarks. */
GStrv ks_remarks_new(const KsResult *result, const KsVerdict *verdict);
