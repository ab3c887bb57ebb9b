/* kernelscope-cli serve */
#include "cli/ks-cli.h"

KsExit
ks_cli_serve(GStrv *argv)
{
  ks_cli_warn(_("Only a Linux computer can be used from another."));
  return KS_EXIT_FAILED;
}
