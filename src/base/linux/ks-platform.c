#include "base/ks-platform.h"

#include "base/ks-shortage.h"

#include <errno.h>
#include <fcntl.h>

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

struct KsShared {
  int fd;
  gpointer data;
  gsize size, margin;
};

void
ks_platform_init(void)
{
  /* Writing to a worker that has died must be an error, not our own death. */
  signal(SIGPIPE, SIG_IGN);
}

void
ks_platform_end_with_parent(void)
{
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

double
ks_now(void)
{
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

char *
ks_platform_program_path(void)
{
  return g_file_read_link("/proc/self/exe", NULL);
}

FILE *
ks_platform_become_worker(void)
{
  FILE *messages = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");

  dup2(STDERR_FILENO, STDOUT_FILENO);
  /* Crashes are routine here, and a core file would hold the user's scans. */
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  /* Ctrl+C reaches the whole process group; the parent decides what it means. */
  signal(SIGINT, SIG_IGN);

  /* If memory runs out, the parent should be left to say so. */
  int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  if (score >= 0) {
    dprintf(score, "1000");
    close(score);
  }
  return messages;
}

static KsShared *
fail_with_errno(int fd, gsize size, GError **error)
{
  const char *reason = g_strerror(errno);
  g_autofree char *amount = g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);

  if (fd >= 0)
    close(fd);
  return ks_fail_null(
      error, KS_ERROR_MEMORY,
      _("Could not get %s of memory: %s. Close other programs or use smaller data."), amount,
      reason);
}

static gsize
round_to_pages(gsize size)
{
  gsize page = sysconf(_SC_PAGESIZE);

  return (MAX(size, 1) + page - 1) / page * page;
}

/* Huge pages need an address that is a multiple of their size. The margins are what is left of the
 * room that was reserved for that, and so are this process's own. */
static gpointer
map_aligned(int fd, gsize size, gsize margin, int protection)
{
  gsize used = round_to_pages(size) + 2 * margin, room = used + KS_SHARED_PIECE;
  char *start =
      room < size ? MAP_FAILED : mmap(NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (start == MAP_FAILED)
    return MAP_FAILED;

  gsize before = -((guintptr)start + margin) % KS_SHARED_PIECE;
  char *first = start + before;
  if (mmap(first + margin, size, protection, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED ||
      (margin > 0 && mprotect(first, used, protection) != 0)) {
    munmap(start, room);
    return MAP_FAILED;
  }
  munmap(start, before);
  munmap(first + used, KS_SHARED_PIECE - before);
  return first + margin;
}

static KsShared *
map(int fd, gsize size, gsize margin, int protection, GError **error)
{
  gpointer data = map_aligned(fd, MAX(size, 1), margin, protection);

  if (data == MAP_FAILED)
    return fail_with_errno(fd, size, error);

  KsShared *shared = g_atomic_rc_box_new(KsShared);
  *shared = (KsShared){fd, data, MAX(size, 1), margin};
  return shared;
}

KsShared *
ks_shared_new(gsize size, GError **error)
{
  /* The kernel grants any size and kills us on first use, so refuse what cannot fit. */
  if (!ks_shortage_check_memory(size, error))
    return NULL;

  int fd = memfd_create("kernelscope", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (fd < 0 || ftruncate(fd, (off_t)MAX(size, 1)) != 0 ||
      fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
    return fail_with_errno(fd, size, error);
  return map(fd, size, 0, PROT_READ | PROT_WRITE, error);
}

static KsShared *
open_named(const char *name, gsize size, gboolean writable, GError **error)
{
  int fd = open(name, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  struct stat status;

  if (fd < 0 || fstat(fd, &status) != 0)
    return fail_with_errno(fd, size, error);
  if ((gsize)status.st_size < size) {
    errno = EINVAL;
    return fail_with_errno(fd, size, error);
  }
  /* The margin behind it begins in its last page, which the file must then hold whole. */
  if (writable && ftruncate(fd, (off_t)round_to_pages(status.st_size)) != 0)
    return fail_with_errno(fd, size, error);
  return writable ? map(fd, size, KS_SHARED_MARGIN, PROT_READ | PROT_WRITE, error)
                  : map(fd, size, 0, PROT_READ, error);
}

KsShared *
ks_shared_open(const char *name, gsize size, GError **error)
{
  return open_named(name, size, FALSE, error);
}

KsShared *
ks_shared_open_writable(const char *name, gsize size, GError **error)
{
  return open_named(name, size, TRUE, error);
}

KsShared *
ks_shared_ref(KsShared *shared)
{
  return g_atomic_rc_box_acquire(shared);
}

static void
shared_clear(gpointer data)
{
  KsShared *shared = data;

  munmap((char *)shared->data - shared->margin, shared->size + 2 * shared->margin);
  close(shared->fd);
}

void
ks_shared_unref(KsShared *shared)
{
  g_atomic_rc_box_release_full(shared, shared_clear);
}

/* Shared memory comes in 4 KiB pages, whose faults cost more than the copying. Linux makes a huge
 * page on request, where one small page exists already. */
void
ks_shared_claim(KsShared *shared, gsize offset, gsize size)
{
  gsize end = MIN(offset + size, shared->size);

  for (offset += -offset % KS_SHARED_PIECE; offset + KS_SHARED_PIECE <= end;
       offset += KS_SHARED_PIECE) {
    char *piece = (char *)shared->data + offset;

    if (madvise(piece, 1, MADV_POPULATE_WRITE) != 0 ||
        madvise(piece, KS_SHARED_PIECE, MADV_COLLAPSE) != 0)
      return;
  }
}

void
ks_shared_discard(KsShared *shared, gsize offset, gsize size)
{
  gsize end = MIN(offset + size, shared->size) / KS_SHARED_PIECE * KS_SHARED_PIECE;

  offset += -offset % KS_SHARED_PIECE;
  if (offset < end)
    madvise((char *)shared->data + offset, end - offset, MADV_REMOVE);
}

gpointer
ks_shared_get_data(KsShared *shared)
{
  return shared->data;
}

char *
ks_shared_dup_name(KsShared *shared)
{
  return g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), shared->fd);
}
