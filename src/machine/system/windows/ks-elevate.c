/* Starts the elevated step, which makes Windows ask the user for permission. */
#include "base/ks-paths.h"
#include "machine/system/windows/ks-windows.h"

#include <objbase.h>
#include <shellapi.h>

gboolean
ks_system_run_switch(const char *uuid, const char *mode, guint *status, GError **error)
{
  g_autofree char *folder = ks_path_get(KS_PATH_WORKER);
  g_autofree char *path = g_canonicalize_filename("kernelscope-switch.exe", folder);
  g_autofree char *arguments = g_strjoin(" ", uuid, mode, NULL);
  g_autofree wchar_t *wide_path = ks_win32_widen(path);
  g_autofree wchar_t *wide_arguments = ks_win32_widen(arguments);
  SHELLEXECUTEINFOW start = {
      .cbSize = sizeof start,
      .fMask = SEE_MASK_NOCLOSEPROCESS | SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
      .hwnd = GetForegroundWindow(), /* or the prompt only blinks in the taskbar */
      .lpVerb = L"runas",
      .lpFile = wide_path,
      .lpParameters = wide_arguments,
      .nShow = SW_HIDE,
  };
  HRESULT com = CoInitializeEx(NULL, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
  gboolean started = ShellExecuteExW(&start) && start.hProcess != NULL;
  DWORD code = GetLastError();

  if (SUCCEEDED(com))
    CoUninitialize();
  if (!started) {
    g_autofree char *reason = ks_win32_describe_error(code);

    g_set_error(error, G_IO_ERROR,
                code == ERROR_CANCELLED ? G_IO_ERROR_CANCELLED : G_IO_ERROR_FAILED, "%s: %s", path,
                reason);
    return FALSE;
  }

  WaitForSingleObject(start.hProcess, INFINITE);
  *status = GetExitCodeProcess(start.hProcess, &code) ? code : G_MAXUINT;
  CloseHandle(start.hProcess);
  return TRUE;
}
