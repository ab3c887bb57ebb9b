#include "base/ks-base.h"

#include "base/ks-paths.h"
#include "base/ks-platform.h"

#include <locale.h>
#include <stdio.h>

typedef struct {
  GPtrArray *choices;
  char *buffer;
} KsErrorPrivate;

static void
ks_error_private_init(KsErrorPrivate *details)
{
  *details = (KsErrorPrivate){0};
}

static void
ks_error_private_copy(const KsErrorPrivate *from, KsErrorPrivate *to)
{
  to->choices = from->choices != NULL ? g_ptr_array_ref(from->choices) : NULL;
  to->buffer = g_strdup(from->buffer);
}

static void
ks_error_private_clear(KsErrorPrivate *details)
{
  g_clear_pointer(&details->choices, g_ptr_array_unref);
  g_free(details->buffer);
}

G_DEFINE_EXTENDED_ERROR(KsError, ks_error)

static const char *const error_keys[] = {
    [KS_ERROR_FAILED] = "failed",       [KS_ERROR_USAGE] = "usage",
    [KS_ERROR_FILE] = "file",           [KS_ERROR_VERSION] = "version",
    [KS_ERROR_NO_LOADER] = "no-loader", [KS_ERROR_NO_DEVICE] = "no-device",
    [KS_ERROR_OPENCL] = "opencl",       [KS_ERROR_BUILD] = "build",
    [KS_ERROR_PLAN] = "plan",           [KS_ERROR_MEMORY] = "memory",
    [KS_ERROR_OVERRUN] = "overrun",     [KS_ERROR_CRASHED] = "crashed",
    [KS_ERROR_TIMED_OUT] = "timed-out", [KS_ERROR_LINK] = "link",
};

const char *
ks_error_get_key(const GError *error)
{
  gboolean ours = error->domain == KS_ERROR && (gsize)error->code < G_N_ELEMENTS(error_keys);

  return error_keys[ours ? error->code : KS_ERROR_FAILED];
}

GPtrArray *
ks_error_get_choices(const GError *error)
{
  return error != NULL && error->domain == KS_ERROR ? ks_error_get_private(error)->choices : NULL;
}

void
ks_error_set_choices(GError *error, GPtrArray *choices)
{
  if (error != NULL && error->domain == KS_ERROR)
    ks_error_get_private(error)->choices = g_ptr_array_ref(choices);
}

const char *
ks_error_get_buffer(const GError *error)
{
  return error != NULL && error->domain == KS_ERROR ? ks_error_get_private(error)->buffer : NULL;
}

void
ks_error_set_buffer(GError *error, const char *name)
{
  if (error != NULL && error->domain == KS_ERROR)
    ks_set_string(&ks_error_get_private(error)->buffer, name);
}

/* Debugging messages on stdout would land in the middle of the JSON. GLib's own switch for that
 * must come before any thread, and on Windows GIO starts one as it loads. */
static void
log_to_stderr(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  const GLogField fields[] = {{"GLIB_DOMAIN", domain, -1}, {"MESSAGE", message, -1}};

  if (g_log_writer_default_would_drop(level, domain))
    return;

  g_autofree char *line = g_log_writer_format_fields(level, fields, G_N_ELEMENTS(fields), FALSE);
  fprintf(stderr, "%s\n", line);
}

void
ks_init(void)
{
  g_autofree char *locale_folder = ks_path_get(KS_PATH_LOCALE);

  setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, locale_folder);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
  g_log_set_default_handler(log_to_stderr, NULL);
  ks_platform_init();
}

void
ks_set_string(char **slot, const char *value)
{
  char *copy = g_strdup(value);

  g_free(*slot);
  *slot = copy;
}
