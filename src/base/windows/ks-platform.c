#include "base/ks-platform.h"

#include "base/windows/ks-win32.h"

#include <fcntl.h>
#include <io.h>

void
ks_platform_init(void)
{
  /* No library comes from the current folder, which may be a download. */
  SetDllDirectoryW(L"");
}

/* Its parent's job object sees to that. */
void
ks_platform_end_with_parent(void)
{
}

double
ks_now(void)
{
  LARGE_INTEGER count, frequency;

  QueryPerformanceCounter(&count);
  QueryPerformanceFrequency(&frequency);
  return (double)count.QuadPart / (double)frequency.QuadPart;
}

char *
ks_platform_program_path(void)
{
  return ks_win32_dup_module_path(NULL);
}

FILE *
ks_platform_become_worker(void)
{
  int messages = _dup(_fileno(stdout));

  /* Crashes and broken drivers are routine here, and get no dialog. */
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetHandleInformation((HANDLE)_get_osfhandle(messages), HANDLE_FLAG_INHERIT, 0);
  _dup2(_fileno(stderr), _fileno(stdout));
  for (int fd = 0; fd <= _fileno(stderr); fd++)
    _setmode(fd, _O_BINARY);
  _setmode(messages, _O_BINARY);

  /* A driver has a C library of its own, which starts from these. It would hang on looking at the
   * real input while our thread waits there. */
  SetStdHandle(STD_OUTPUT_HANDLE, (HANDLE)_get_osfhandle(_fileno(stdout)));
  SetStdHandle(STD_INPUT_HANDLE,
               CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                           OPEN_EXISTING, 0, NULL));
  return _fdopen(messages, "wb");
}

void
ks_platform_use_one_core(void)
{
  SetProcessAffinityMask(GetCurrentProcess(), (DWORD_PTR)1 << GetCurrentProcessorNumber());
}

/* GLib reads the affinity here. */
guint
ks_platform_count_usable_threads(void)
{
  return g_get_num_processors();
}

guint64
ks_platform_count_spare_memory(void)
{
  MEMORYSTATUSEX status = {.dwLength = sizeof status};

  /* The page file may grow, so what is free of it now is no limit. */
  return GlobalMemoryStatusEx(&status) ? status.ullAvailVirtual : G_MAXUINT64;
}

/* Windows refuses memory that it lacks. */
guint64
ks_platform_count_memory_kills(void)
{
  return 0;
}

guint64
ks_platform_count_preemptions(void)
{
  return 0;
}

gboolean
ks_platform_cores_are_shared(void)
{
  DWORD size = 0;

  GetLogicalProcessorInformation(NULL, &size);
  g_autofree SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = g_malloc0(size);
  if (parts == NULL || !GetLogicalProcessorInformation(parts, &size))
    return FALSE;
  for (gsize i = 0; i < size / sizeof *parts; i++) {
    if (parts[i].Relationship == RelationProcessorCore &&
        (parts[i].ProcessorCore.Flags & LTP_PC_SMT) != 0)
      return TRUE;
  }
  return FALSE;
}
