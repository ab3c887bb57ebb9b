#include "machine/probe/ks-library.h"

#include <dlfcn.h>
#include <link.h>

const char ks_library_loader_name[] = "libOpenCL.so.1";
const char ks_library_nvml_name[] = "libnvidia-ml.so.1";
const char ks_library_cuda_name[] = "libcuda.so.1";
const gboolean ks_library_can_ask_loader = TRUE;

KsLibrary *
ks_library_open(const char *name, GError **error)
{
  KsLibrary *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);

  return library != NULL ? library : ks_fail_null(error, KS_ERROR_FILE, "%s", dlerror());
}

gpointer
ks_library_find(KsLibrary *library, const char *symbol)
{
  return dlsym(library, symbol);
}

char *
ks_library_dup_path(KsLibrary *library)
{
  struct link_map *map = NULL;

  return dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? realpath(map->l_name, NULL) : NULL;
}
