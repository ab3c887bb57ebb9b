/* A save that cannot finish leaves the old file whole, and a lock has one holder. */
#include "base/ks-lock.h"
#include "base/ks-paths.h"
#include "base/ks-text-file.h"

#include <glib/gstdio.h>

static char *folder;

/* Windows has no limit on file sizes, and links need a privilege there. */
#ifdef G_OS_UNIX
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void
die(int number)
{
  (void)raise(SIGKILL);
}

/* The wait status of a process that reaches its limit on file sizes halfway through a save. */
static int
save_past_limit(const char *path, void (*at_limit)(int))
{
  g_autofree char *text = g_strnfill(8192, 'x');
  pid_t child = fork();
  int status = 0;

  if (child == 0) {
    (void)signal(SIGXFSZ, at_limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
    _exit(ks_text_file_write(path, text, FALSE, NULL) ? 0 : 1);
  }
  waitpid(child, &status, 0);
  return status;
}

static void
assert_holds(const char *path, const char *expected)
{
  g_autofree char *text = NULL;

  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_assert_cmpstr(text, ==, expected);
}

static void
test_interrupted(void)
{
  g_autofree char *path = g_build_filename(folder, "a.cl", NULL);

  g_assert_true(ks_text_file_write(path, "old", FALSE, NULL));
  int status = save_past_limit(path, SIG_IGN);
  g_assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 1);
  assert_holds(path, "old");

  status = save_past_limit(path, die);
  g_assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  assert_holds(path, "old");
}

static void
test_link_and_mode(void)
{
  g_autofree char *path = g_build_filename(folder, "real.cl", NULL);
  g_autofree char *link = g_build_filename(folder, "link.cl", NULL);
  GStatBuf status;

  g_assert_true(ks_text_file_write(path, "old", FALSE, NULL));
  g_assert_no_errno(g_chmod(path, 0660));
  g_assert_no_errno(symlink("real.cl", link));
  g_assert_true(ks_text_file_write(link, "new", FALSE, NULL));
  assert_holds(path, "new");
  g_assert_no_errno(g_stat(path, &status));
  g_assert_cmpint(status.st_mode & 0777, ==, 0660);

  g_assert_no_errno(g_chmod(path, 0440));
  g_assert_false(ks_text_file_write(path, "newer", FALSE, NULL));
  assert_holds(path, "new");
}
#endif

static void
test_lock(void)
{
  g_autofree char *path = g_build_filename(folder, "lock", NULL);
  KsLock *first = ks_lock_take(path);

  g_assert_nonnull(first);
  g_assert_null(ks_lock_take(path));
  ks_lock_free(first);

  g_autoptr(KsLock) second = ks_lock_take(path);
  g_assert_nonnull(second);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  folder = g_dir_make_tmp(NULL, NULL);
#ifdef G_OS_UNIX
  g_test_add_func("/keeping/interrupted", test_interrupted);
  g_test_add_func("/keeping/link-and-mode", test_link_and_mode);
#endif
  g_test_add_func("/keeping/lock", test_lock);

  int status = g_test_run();
  ks_path_remove_tree(folder);
  g_free(folder);
  return status;
}
