/* What to call the device of a timing, in progress, errors and results alike. */
#pragma once

#include "model/result/ks-result.h"

/* "NVIDIA H200", "16 CPU cores", "16 CPU cores, AVX-512", "1 CPU thread". */
char *ks_timing_dup_label(const KsTiming *timing);

/* The second line under that: "NVIDIA CUDA 580.159", "AMD EPYC, PoCL 3.1". */
char *ks_timing_dup_detail(const KsTiming *timing);
