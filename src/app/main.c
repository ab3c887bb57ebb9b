/* kernelscope: the window. */
#include "app/ks-application.h"
#include "base/ks-base.h"

int
main(int argc, char **argv)
{
  ks_init();

  g_autoptr(KsApplication) application = ks_application_new();
  return g_application_run(G_APPLICATION(application), argc, argv);
}
