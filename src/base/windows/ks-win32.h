/* What the windows/ folders share. */
#pragma once

#include "base/ks-base.h"

#include <windows.h>

/* A worker with this variable set calls that OpenCL driver itself, and not the loader. */
#define KS_DRIVER_VARIABLE "KERNELSCOPE_DRIVER"

/* Text as the "W" functions take it. Bytes that are not UTF-8 become replacement marks. */
wchar_t *ks_win32_widen(const char *text);

/* The system's words for an error code, without the full stop. */
char *ks_win32_describe_error(DWORD code);

/* Sets an error of KS_ERROR to those words for GetLastError(), and is NULL. */
gpointer ks_win32_fail(GError **error, KsError code);

/* Loads a library for good. One that is named by its path finds its own libraries beside it. The
 * error is KS_ERROR_FILE. */
HMODULE ks_win32_load_library(const char *name, GError **error);

/* NULL if there is no such symbol. */
gpointer ks_win32_find_symbol(HMODULE module, const char *symbol);

/* The file of a loaded library, or of the program for NULL. */
char *ks_win32_dup_module_path(HMODULE module);

/* Calls `func` with the task once, in its context, when the handle is signalled or the task is
 * cancelled. */
void ks_win32_await(GTask *task, HANDLE handle, void (*func)(GTask *task));
