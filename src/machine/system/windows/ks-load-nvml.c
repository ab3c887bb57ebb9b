#include "machine/system/windows/ks-load-nvml.h"

#include <wchar.h>

#define OLD_PLACE L"\\NVIDIA Corporation\\NVSMI\\nvml.dll"

static HMODULE
load(wchar_t folder[2 * MAX_PATH], const wchar_t *rest)
{
  wmemcpy(folder + wcslen(folder), rest, wcslen(rest) + 1);
  return LoadLibraryExW(folder, NULL,
                        LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32);
}

HMODULE
ks_load_nvml(void)
{
  wchar_t folder[2 * MAX_PATH] = L"";
  UINT length = GetSystemDirectoryW(folder, MAX_PATH);
  HMODULE library = length > 0 && length < MAX_PATH ? load(folder, L"\\nvml.dll") : NULL;
  DWORD size = MAX_PATH * sizeof *folder;

  if (library == NULL &&
      RegGetValueW(HKEY_LOCAL_MACHINE, L"SOFTWARE\\Microsoft\\Windows\\CurrentVersion",
                   L"ProgramFilesDir", RRF_RT_REG_SZ, NULL, folder, &size) == ERROR_SUCCESS)
    library = load(folder, OLD_PLACE);
  return library;
}
