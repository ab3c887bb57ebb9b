#include "machine/system/windows/ks-windows.h"

char *
ks_windows_narrow(const wchar_t *text)
{
  return text != NULL ? g_utf16_to_utf8(text, -1, NULL, NULL, NULL) : NULL;
}

char *
ks_registry_dup_text(HKEY key, const wchar_t *path, const wchar_t *name)
{
  const DWORD types = RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ;
  DWORD size = 0;

  if (RegGetValueW(key, path, name, types, NULL, NULL, &size) != ERROR_SUCCESS)
    return NULL;

  g_autofree wchar_t *text = g_malloc0(size + sizeof *text);
  return RegGetValueW(key, path, name, types, NULL, text, &size) == ERROR_SUCCESS
             ? ks_windows_narrow(text)
             : NULL;
}

void
ks_registry_copy_number(HKEY key, const wchar_t *path, const wchar_t *name, json_t *object,
                        const char *fact)
{
  DWORD value = 0, size = sizeof value;

  if (RegGetValueW(key, path, name, RRF_RT_REG_DWORD, NULL, &value, &size) == ERROR_SUCCESS)
    json_object_set_new(object, fact, json_integer(value));
}

void
ks_windows_take_text(json_t *object, const char *key, char *text)
{
  if (text != NULL)
    json_object_set_new(object, key, ks_json_text(g_strstrip(text)));
  g_free(text);
}
