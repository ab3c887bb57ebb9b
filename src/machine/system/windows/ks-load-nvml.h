/* Plain Win32, because the elevated step uses it too. */
#pragma once

#include <windows.h>

/* From the two places where NVIDIA's driver puts it, which only an administrator can write to:
 * never from the program's folder, the PATH or a variable. NULL with GetLastError() set. */
HMODULE ks_load_nvml(void);
