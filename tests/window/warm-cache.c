/* Preloaded into the workers, so that PoCL keeps its usual compile cache. The program gives most
 * builds an empty one, which costs a second each; tests/cli covers that. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

int
setenv(const char *name, const char *value, int replace)
{
  __typeof__(&setenv) next = (__typeof__(&setenv))dlsym(RTLD_NEXT, "setenv");

  return strcmp(name, "POCL_CACHE_DIR") == 0 ? 0 : next(name, value, replace);
}
