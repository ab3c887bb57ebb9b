#include "base/ks-lock.h"

#include "base/windows/ks-win32.h"

struct KsLock {
  HANDLE file;
};

KsLock *
ks_lock_take(const char *path)
{
  g_autofree wchar_t *wide = ks_win32_widen(path);
  /* A file that is open and not shared is the lock. */
  HANDLE file =
      CreateFileW(wide, GENERIC_WRITE | DELETE, 0, NULL, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);

  if (file == INVALID_HANDLE_VALUE)
    return NULL;

  KsLock *lock = g_new(KsLock, 1);
  lock->file = file;
  return lock;
}

void
ks_lock_free(KsLock *lock)
{
  FILE_DISPOSITION_INFO removal = {TRUE};

  SetFileInformationByHandle(lock->file, FileDispositionInfo, &removal, sizeof removal);
  CloseHandle(lock->file);
  g_free(lock);
}
