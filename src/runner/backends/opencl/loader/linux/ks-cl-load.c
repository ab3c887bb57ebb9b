#include "runner/backends/opencl/loader/ks-cl.h"

#include <gmodule.h>

#define LOADER "libOpenCL.so.1"

gboolean
ks_cl_load(GError **error)
{
  static gboolean loaded;
  static const struct {
    const char *name;
    gpointer *slot;
  } functions[] = {
#define ENTRY(name) {"cl" #name, (gpointer *)&ks_cl.name},
      KS_CL_FUNCTIONS(ENTRY)};

  if (loaded)
    return TRUE;

  GModule *loader = g_module_open(LOADER, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  loaded = loader != NULL;
  for (gsize i = 0; loaded && i < G_N_ELEMENTS(functions); i++)
    loaded = g_module_symbol(loader, functions[i].name, functions[i].slot);
  return loaded || ks_fail(error, KS_ERROR_NO_LOADER,
                           _("The OpenCL loader is missing or unusable (%s). Install it: on Debian "
                             "and Ubuntu the package is ocl-icd-libopencl1."),
                           g_module_error());
}
