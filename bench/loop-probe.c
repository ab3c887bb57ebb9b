/* Preloaded into a GTK program by window.py. For each turn of the main loop it adds a line to the
 * file that KS_PROBE_LOG names: its processor time, its wall time less any wait for a core, and
 * whether it drew a frame. The first turn begins with the process. */
#include <fcntl.h>
#include <gtk/gtk.h>
#include <unistd.h>

typedef struct {
  double wall, processor, queued;
} Clocks;

static int log_file, schedule_file;
static gboolean drew;
static Clocks woke;

/* The tests' probe counts the turns in which it did the driver's work. */
extern guint probe_n_answers __attribute__((weak));
static guint n_answers_seen;

static double
read_clock(clockid_t clock)
{
  struct timespec now;

  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static Clocks
read_clocks(void)
{
  char text[64] = "";

  if (pread(schedule_file, text, sizeof text - 1, 0) <= 0)
    g_error("This kernel has no /proc/self/schedstat");
  return (Clocks){read_clock(CLOCK_MONOTONIC), read_clock(CLOCK_THREAD_CPUTIME_ID),
                  g_ascii_strtod(strchr(text, ' '), NULL) * 1e-9};
}

static int
poll_between_turns(GPollFD *files, guint n_files, int timeout)
{
  Clocks now = read_clocks();

  if (&probe_n_answers != NULL && probe_n_answers != n_answers_seen)
    n_answers_seen = probe_n_answers;
  else
    dprintf(log_file, "%f %f %d\n", now.processor - woke.processor,
            now.wall - woke.wall - (now.queued - woke.queued), drew);
  drew = FALSE;

  int count = g_poll(files, n_files, timeout);
  woke = read_clocks();
  return count;
}

static gboolean
on_render(GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  drew = TRUE;
  return TRUE;
}

__attribute__((constructor)) static void
start(void)
{
  g_unsetenv("LD_PRELOAD");
  log_file = open(g_getenv("KS_PROBE_LOG"), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  schedule_file = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);

  /* Until now the process has only been loading its libraries. */
  Clocks now = read_clocks();
  woke = (Clocks){now.wall - now.processor, 0, now.queued};
  g_type_class_ref(GDK_TYPE_SURFACE);
  g_signal_add_emission_hook(g_signal_lookup("render", GDK_TYPE_SURFACE), 0, on_render, NULL, NULL);
  g_main_context_set_poll_func(NULL, poll_between_turns);
}
