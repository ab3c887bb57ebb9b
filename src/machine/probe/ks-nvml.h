/* NVIDIA's management library, without its SDK: what the scan and the readings share. */
#pragma once

#include "machine/probe/ks-library.h"

#define KS_NVML_SUCCESS 0
#define KS_NVML_NOT_SUPPORTED 3
#define KS_NVML_FUNCTION_NOT_FOUND 13

typedef struct KsNvmlGpu *KsNvmlGpu;

typedef struct {
  guint64 total, free, used;
} KsNvmlMemory;

/* Set by ks_nvml_start(). */
extern KsLibrary *ks_nvml;

#define ks_nvml_call(...) ks_library_call(ks_nvml, KS_NVML_FUNCTION_NOT_FOUND, __VA_ARGS__)

/* The first of the names that the library has, for a call whose versions take like arguments. */
#define ks_nvml_newest(...) ks_nvml_choose((const char *const[]){__VA_ARGS__, NULL})
const char *ks_nvml_choose(const char *const *names);

gboolean ks_nvml_start(GError **error);
gboolean ks_nvml_check(int status, GError **error);
