/* This processor's widest vector instructions. */
#pragma once

#include "base/ks-base.h"

/* The lanes of 32 bits that this processor has, and their name: "AVX-512". */
guint ks_vector_unit_count_lanes(void);
const char *ks_vector_unit_get_name(void);
