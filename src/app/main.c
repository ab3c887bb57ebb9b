/* kernelscope: the window. */
#include "app/hosts/ks-askpass.h"
#include "app/ks-application.h"
#include "ipc/remote/ks-ssh.h"

int
main(int argc, char **argv)
{
  ks_init();
  if (g_getenv(KS_ASKPASS_VARIABLE) != NULL && argc == 2)
    return ks_askpass_run(g_getenv(KS_ASKPASS_VARIABLE), argv[1]);
  ks_ssh_ask_through_this_program();

  g_autoptr(KsApplication) application = ks_application_new();
  return g_application_run(G_APPLICATION(application), argc, argv);
}
