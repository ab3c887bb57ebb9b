/* Answers the driver on the socket that KS_PROBE_SOCKET numbers: a line of JSON for each line.
 * The workers preload KS_PROBE_WORKERS_PRELOAD in place of this library. */
#include "probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gdk/x11/gdkx.h>
#include <glib-unix.h>
#include <unistd.h>

static int driver;

/* For bench/loop-probe.c, which must not charge these turns of the main loop to the program. */
guint probe_n_answers;

/* The X windows that show, oldest first. */
static json_t *
list_windows(void)
{
  GListModel *windows = gtk_window_get_toplevels();
  json_t *list = json_array();

  for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);
    GdkSurface *surface = gtk_native_get_surface(GTK_NATIVE(window));

    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    if (surface != NULL && gdk_surface_get_mapped(surface))
      json_array_append_new(list, json_integer((json_int_t)gdk_x11_surface_get_xid(surface)));
    G_GNUC_END_IGNORE_DEPRECATIONS
  }
  return list;
}

/* As the button on its title bar does. */
static json_t *
close_top_window(void)
{
  GListModel *windows = gtk_window_get_toplevels();

  for (guint i = g_list_model_get_n_items(windows); i-- > 0;) {
    g_autoptr(GtkWindow) window = g_list_model_get_item(windows, i);

    if (gtk_widget_get_mapped(GTK_WIDGET(window))) {
      gtk_window_close(window);
      return json_true();
    }
  }
  return json_false();
}

/* Takes `value`. */
static void
send_line(json_t *value)
{
  g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

  dprintf(driver, "%s\n", text);
  json_decref(value);
}

/* The program stands still until the next question, so that nothing moves before the click. */
static void
aim(const char *path)
{
  json_t *box = tree_read_box(path);
  gboolean is_there = !json_is_null(box);

  send_line(box);
  if (is_there)
    g_poll(&(GPollFD){driver, G_IO_IN}, 1, -1);
}

static void
answer(gpointer data)
{
  g_autofree char *question = data;

  probe_n_answers++;
  if (*question == '/')
    send_line(tree_read(question));
  else if (g_str_has_prefix(question, "aim "))
    aim(question + strlen("aim "));
  else if (g_str_equal(question, "windows"))
    send_line(list_windows());
  else if (g_str_equal(question, "close"))
    send_line(close_top_window());
  else if (g_str_equal(question, "alive"))
    send_line(census_list_all());
  else if (g_str_equal(question, "closed"))
    send_line(census_list_closed());
  else
    g_error("The probe does not know “%s”", question);
}

static gboolean
on_question(int fd, GIOCondition condition, gpointer data)
{
  char line[256];
  gssize length = read(fd, line, sizeof line);

  if (length <= 0)
    return G_SOURCE_REMOVE;
  settle(answer, g_strndup(line, length - 1));
  return G_SOURCE_CONTINUE;
}

static void
on_startup(void)
{
  settle_init();
  g_unix_fd_add(driver, G_IO_IN, on_question, NULL);
}

static gboolean
is_all_finalised(void)
{
  json_t *alive = census_list_all();
  gboolean is_empty = json_array_size(alive) == 0;

  json_decref(alive);
  return is_empty;
}

/* Ends only once everything is finalised. That can take a moment, since a cancelled task holds its
 * owner until its thread has noticed. After a leak, the driver gives up and asks what is left. */
int
g_application_run(GApplication *application, int argc, char **argv)
{
  pid_t parent = getppid();

  driver = (int)g_ascii_strtoll(g_getenv("KS_PROBE_SOCKET"), NULL, 10);
  fcntl(driver, F_SETFD, FD_CLOEXEC);
  g_setenv("LD_PRELOAD", g_getenv("KS_PROBE_WORKERS_PRELOAD"), TRUE);
  g_signal_connect_after(application, "startup", on_startup, NULL);

  int status = NEXT(g_application_run)(application, argc, argv);
  while (!is_all_finalised() && getppid() == parent) {
    if (!g_main_context_iteration(NULL, FALSE))
      g_usleep(5000);
  }
  return status;
}

__attribute__((constructor)) static void
on_load(void)
{
  census_init();
}
