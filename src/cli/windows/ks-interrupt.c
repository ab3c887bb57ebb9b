#include "cli/ks-interrupt.h"

#include <windows.h>

static GCancellable *cancellable;

/* Windows calls this in a new thread. FALSE leaves the event to end the program. */
static BOOL WINAPI
on_control(DWORD event)
{
  if (event != CTRL_C_EVENT || g_cancellable_is_cancelled(cancellable))
    return FALSE;
  g_cancellable_cancel(cancellable);
  return TRUE;
}

GCancellable *
ks_interrupt_catch(void)
{
  cancellable = g_cancellable_new();
  SetConsoleCtrlHandler(on_control, TRUE);
  return cancellable;
}
