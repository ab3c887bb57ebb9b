#include "base/windows/ks-win32.h"

#define LONGEST_PATH 32768

typedef struct {
  GSource source;
  GPollFD handle;
  void (*func)(GTask *task);
} HandleSource;

wchar_t *
ks_win32_widen(const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);

  return g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);
}

char *
ks_win32_describe_error(DWORD code)
{
  char *text = g_strchomp(g_win32_error_message((int)code));

  if (*text == '\0') {
    g_free(text);
    return g_strdup_printf(_("Windows error %lu"), code);
  }
  if (g_str_has_suffix(text, "."))
    text[strlen(text) - 1] = '\0';
  return text;
}

gpointer
ks_win32_fail(GError **error, KsError code)
{
  g_autofree char *reason = ks_win32_describe_error(GetLastError());

  return ks_fail_null(error, code, "%s", reason);
}

HMODULE
ks_win32_load_library(const char *name, GError **error)
{
  g_autofree char *native = g_strdelimit(g_strdup(name), "/", '\\');
  g_autofree wchar_t *wide = ks_win32_widen(native);
  HMODULE module =
      LoadLibraryExW(wide, NULL, g_path_is_absolute(native) ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);

  return module != NULL ? module : ks_win32_fail(error, KS_ERROR_FILE);
}

gpointer
ks_win32_find_symbol(HMODULE module, const char *symbol)
{
  return (gpointer)GetProcAddress(module, symbol);
}

char *
ks_win32_dup_module_path(HMODULE module)
{
  g_autofree wchar_t *path = g_new(wchar_t, LONGEST_PATH);
  DWORD length = GetModuleFileNameW(module, path, LONGEST_PATH);

  return length > 0 ? g_utf16_to_utf8(path, (glong)length, NULL, NULL, NULL) : NULL;
}

static gboolean
is_signalled(GSource *source)
{
  return ((HandleSource *)source)->handle.revents != 0;
}

static gboolean
dispatch(GSource *source, GSourceFunc unused, gpointer task)
{
  ((HandleSource *)source)->func(task);
  return G_SOURCE_REMOVE;
}

void
ks_win32_await(GTask *task, HANDLE handle, void (*func)(GTask *task))
{
  static GSourceFuncs funcs = {.check = is_signalled, .dispatch = dispatch};
  g_autoptr(GSource) source = g_source_new(&funcs, sizeof(HandleSource));
  g_autoptr(GSource) cancelled = g_cancellable_source_new(g_task_get_cancellable(task));
  HandleSource *self = (HandleSource *)source;

  self->handle = (GPollFD){(gintptr)handle, G_IO_IN};
  self->func = func;
  g_source_add_poll(source, &self->handle);
  g_source_set_dummy_callback(cancelled);
  g_source_add_child_source(source, cancelled);
  g_task_attach_source(task, source, NULL);
}
