/* Finds OpenCL drivers where the Khronos loader looks on Windows: in a variable, in each card's
 * software key, and under the Khronos key. */
#include "machine/system/windows/ks-windows.h"

#define VENDORS "SOFTWARE\\Khronos\\OpenCL\\Vendors"
#define VENDORS_SHOWN "HKEY_LOCAL_MACHINE\\" VENDORS
#define MAX_VALUE_NAME 16384

/* NULL if none of `list` names that library. Names on Windows have no letter case. */
static json_t *
find_registration(const json_t *list, const char *library)
{
  json_t *item;
  size_t i;

  json_array_foreach (list, i, item) {
    if (g_ascii_strcasecmp(ks_json_get_text(item, "library"), library) == 0)
      return item;
  }
  return NULL;
}

/* The loader takes a library once, however often it is registered: two like cards both name it. */
static json_t *
add_driver(json_t *drivers, const char *source, const char *library)
{
  json_t *driver = find_registration(drivers, library);

  if (driver == NULL) {
    driver = json_pack("{so so ss*}", "source", ks_json_text(source), "library",
                       ks_json_text(library), "vendor", ks_system_get_library_vendor(library));
    json_array_append_new(drivers, driver);
  }
  return driver;
}

static void
add_filenames(json_t *drivers)
{
  const char *extra = g_getenv("OCL_ICD_FILENAMES");
  g_auto(GStrv) libraries = g_strsplit(extra != NULL ? extra : "", ";", -1);

  for (char **library = libraries; *library != NULL; library++) {
    if (**library != '\0')
      add_driver(drivers, "OCL_ICD_FILENAMES", *library);
  }
}

/* Until the restart, a card's new libraries may not fit its running driver: the loader skips it. */
static void
add_cards(json_t *drivers)
{
  g_autoptr(json_t) cards = ks_windows_list_adapters(NULL);
  const json_t *card;
  size_t i;

  json_array_foreach (cards, i, card) {
    const char *library = ks_json_get_text(card, "opencl_driver");

    if (*library != '\0' && !ks_json_get_bool(card, "needs_restart") &&
        find_registration(drivers, library) == NULL)
      json_object_set_new(add_driver(drivers, ks_json_get_text(card, "opencl_key"), library),
                          "per_device", json_true());
  }
}

/* Each value is named after a library, which counts if the value is a DWORD of 0. */
static void
add_vendors_key(json_t *drivers, gboolean those_that_count)
{
  g_autofree wchar_t *name = g_new(wchar_t, MAX_VALUE_NAME);
  HKEY key;

  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, L"" VENDORS, 0, KEY_QUERY_VALUE, &key) != ERROR_SUCCESS)
    return;
  for (DWORD i = 0, length = MAX_VALUE_NAME;
       RegEnumValueW(key, i, name, &length, NULL, NULL, NULL, NULL) == ERROR_SUCCESS;
       i++, length = MAX_VALUE_NAME) {
    g_autofree char *library = ks_windows_narrow(name);
    DWORD value = 0, size = sizeof value;
    gboolean counts =
        RegGetValueW(key, NULL, name, RRF_RT_REG_DWORD, NULL, &value, &size) == ERROR_SUCCESS &&
        value == 0;

    if (library != NULL && *library != '\0' && counts == those_that_count)
      json_object_del(add_driver(drivers, VENDORS_SHOWN, library), "per_device");
  }
  RegCloseKey(key);
}

/* Wine's OpenCL.dll is no loader: it hands every call to the drivers of the system beneath. */
static void
add_wine(json_t *drivers, const json_t *loader)
{
  if (GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != NULL)
    add_driver(drivers, "Wine", ks_json_get_text(loader, "path"));
}

/* NULL if the file has none. */
static char *
dup_file_version(const char *path)
{
  g_autofree wchar_t *wide = ks_win32_widen(path);
  DWORD size = GetFileVersionInfoSizeW(wide, NULL);
  g_autofree gpointer block = g_malloc(size);
  VS_FIXEDFILEINFO *info = NULL;
  UINT length = 0;

  if (size == 0 || !GetFileVersionInfoW(wide, 0, size, block) ||
      !VerQueryValueW(block, L"\\", (void **)&info, &length) || length < sizeof *info)
    return NULL;
  return g_strdup_printf("%u.%u.%u.%u", HIWORD(info->dwFileVersionMS),
                         LOWORD(info->dwFileVersionMS), HIWORD(info->dwFileVersionLS),
                         LOWORD(info->dwFileVersionLS));
}

json_t *
ks_system_find_drivers(json_t *loader)
{
  json_t *drivers = json_array();

  ks_windows_take_text(loader, "version", dup_file_version(ks_json_get_text(loader, "path")));
  json_object_set_new(loader, "searched", json_string(VENDORS_SHOWN));
  add_filenames(drivers);
  add_cards(drivers);
  add_vendors_key(drivers, TRUE);
  add_wine(drivers, loader);
  return drivers;
}

json_t *
ks_system_find_ignored(const json_t *loader, const json_t *drivers)
{
  g_autoptr(json_t) found = json_array();
  json_t *ignored = json_array(), *entry;
  size_t i;

  add_vendors_key(found, FALSE);
  json_array_foreach (found, i, entry) {
    const char *library = ks_json_get_text(entry, "library");
    g_autofree char *path = ks_system_resolve_library(library);

    if (path != NULL && find_registration(drivers, library) == NULL) {
      json_object_set_new(entry, "reason", json_string("switched-off"));
      json_array_append(ignored, entry);
    }
  }
  return ignored;
}

/* Windows' loader cannot be limited, so the worker calls the library that this variable names. */
GStrv
ks_system_isolate_driver(const char *library)
{
  GStrv environment = g_new0(char *, 2);

  environment[0] = g_strconcat(KS_DRIVER_VARIABLE, library != NULL ? "=" : NULL, library, NULL);
  return environment;
}
