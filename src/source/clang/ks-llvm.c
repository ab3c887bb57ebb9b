#include "source/clang/ks-llvm.h"

#include "base/ks-file.h"

#include <gmodule.h>

KsLlvm ks_llvm;

static GModule *
open_library(const char *clang, guint version)
{
  static const char *const names[] = {"libLLVM-%u.so.1", "libLLVM.so.%u.1", "libLLVM-%u.so",
                                      "LLVM-C.dll"};
  g_autofree char *program = ks_file_follow_links(clang), *bin = g_path_get_dirname(program);
  g_autofree char *lib = g_build_filename(bin, "..", "lib", NULL);
  /* The last leaves it to the system. */
  const char *folders[] = {lib, bin, ""};
  GModule *library = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS(folders) * G_N_ELEMENTS(names) && library == NULL; i++) {
    g_autofree char *name = g_strdup_printf(names[i % G_N_ELEMENTS(names)], version);
    g_autofree char *path = g_build_filename(folders[i / G_N_ELEMENTS(names)], name, NULL);

    library = g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  }
  return library;
}

gboolean
ks_llvm_load(const char *clang, guint version, GError **error)
{
  GModule *library = open_library(clang, version);
  gboolean complete = library != NULL;

#define LOAD(result, name, parameters)                                                             \
  complete = complete && g_module_symbol(library, "LLVM" #name, (gpointer *)&ks_llvm.name);
  KS_LLVM_FUNCTIONS(LOAD)
#undef LOAD
  if (complete && (g_module_symbol(library, "LLVMGetAggregateElement",
                                   (gpointer *)&ks_llvm.GetAggregateElement) ||
                   g_module_symbol(library, "LLVMGetElementAsConstant",
                                   (gpointer *)&ks_llvm.GetElementAsConstant)))
    return TRUE;
  return ks_fail(error, KS_ERROR_FAILED,
                 _("Clang %u has no usable LLVM library. Install Clang 14 or later"), version);
}
