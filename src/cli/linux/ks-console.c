#include "cli/ks-console.h"

GStrv
ks_console_open(char **argv)
{
  return g_strdupv(argv);
}
