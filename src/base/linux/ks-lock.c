#include "base/ks-lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct KsLock {
  int fd;
  char *path;
};

KsLock *
ks_lock_take(const char *path)
{
  int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  struct stat status;

  if (fd < 0)
    return NULL;
  /* Some network folders have no locks: only a refusal counts. A file without a name was given up
   * by its holder just now. */
  if ((flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || fstat(fd, &status) != 0 ||
      status.st_nlink == 0) {
    close(fd);
    return NULL;
  }

  KsLock *lock = g_new(KsLock, 1);
  *lock = (KsLock){fd, g_strdup(path)};
  return lock;
}

void
ks_lock_free(KsLock *lock)
{
  unlink(lock->path);
  close(lock->fd);
  g_free(lock->path);
  g_free(lock);
}
