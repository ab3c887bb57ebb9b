#include "cli/ks-console.h"

#include "base/windows/ks-win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>

static UINT old_page;

/* The console belongs to the shell, and outlives us. */
static void
restore_page(void)
{
  (void)fflush(stdout);
  SetConsoleOutputCP(old_page);
}

static BOOL WINAPI
on_control(DWORD event)
{
  SetConsoleOutputCP(old_page);
  return FALSE;
}

GStrv
ks_console_open(char **argv)
{
  /* In text mode the C library would read our bytes in the locale's code page. */
  _setmode(_fileno(stdout), _O_BINARY);
  _setmode(_fileno(stderr), _O_BINARY);
  (void)setvbuf(stderr, NULL, _IONBF, 0); /* a pipe would get no progress until the end */
  old_page = GetConsoleOutputCP();
  if (old_page != 0 && SetConsoleOutputCP(CP_UTF8)) {
    (void)atexit(restore_page);
    SetConsoleCtrlHandler(on_control, TRUE);
  }
  return g_win32_get_command_line();
}
