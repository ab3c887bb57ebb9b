#include "machine/probe/ks-library.h"

#include "base/windows/ks-win32.h"
#include "machine/system/windows/ks-load-nvml.h"

const char ks_library_loader_name[] = "OpenCL.dll";
const char ks_library_nvml_name[] = "nvml.dll";
const char ks_library_cuda_name[] = "nvcuda.dll";
const gboolean ks_library_can_ask_loader = FALSE;

KsLibrary *
ks_library_open(const char *name, GError **error)
{
  if (!g_str_equal(name, ks_library_nvml_name))
    return (KsLibrary *)ks_win32_load_library(name, error);

  HMODULE library = ks_load_nvml();
  return library != NULL ? (KsLibrary *)library : ks_win32_fail(error, KS_ERROR_FILE);
}

gpointer
ks_library_find(KsLibrary *library, const char *symbol)
{
  return ks_win32_find_symbol((HMODULE)library, symbol);
}

char *
ks_library_dup_path(KsLibrary *library)
{
  return ks_win32_dup_module_path((HMODULE)library);
}
