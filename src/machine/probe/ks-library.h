/* Opens libraries as an ICD loader does, and tells which file that was, which GModule cannot. */
#pragma once

#include "base/ks-base.h"

typedef struct KsLibrary KsLibrary;

extern const char ks_library_loader_name[];
extern const char ks_library_nvml_name[];
extern const char ks_library_cuda_name[];

/* Not on Windows, where any question makes the loader start every driver. */
extern const gboolean ks_library_can_ask_loader;

/* Stays open for good. The error is KS_ERROR_FILE, with only the system's reason. */
KsLibrary *ks_library_open(const char *name, GError **error);

/* NULL if there is no such symbol. */
gpointer ks_library_find(KsLibrary *library, const char *symbol);

/* Calls the function `name`, which takes `parameters` and returns an int; is `missing` without it.
 */
#define ks_library_call(library, missing, name, parameters, ...)                                   \
  (ks_library_find(library, name) != NULL                                                          \
       ? ((int(*) parameters)ks_library_find(library, name))(__VA_ARGS__)                          \
       : (missing))

/* With links resolved, so that two names of one library compare equal. */
char *ks_library_dup_path(KsLibrary *library);
