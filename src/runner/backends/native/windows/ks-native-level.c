#include "base/ks-paths.h"
#include "runner/backends/native/ks-native.h"

#include <gmodule.h>

const KsNative *
ks_native_find(const char *name)
{
  const char *file = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                             __builtin_cpu_supports("avx512dq")
                         ? "kernelscope-native-v4.dll"
                     : __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                             __builtin_cpu_supports("bmi2")
                         ? "kernelscope-native-v3.dll"
                         : "kernelscope-native-v1.dll";
  g_autofree char *folder = ks_path_get(KS_PATH_WORKER);
  g_autofree char *path = g_build_filename(folder, file, NULL);
  GModule *module = g_module_open(path, G_MODULE_BIND_LOCAL);
  __typeof__(ks_native_find) *find = NULL;

  return module != NULL && g_module_symbol(module, "ks_native_find", (gpointer *)&find) ? find(name)
                                                                                        : NULL;
}
