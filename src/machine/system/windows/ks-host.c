/* Windows itself: its version, the processor, the watchdog and the compatibility pack. */
#include "base/ks-platform.h"
#include "machine/system/windows/ks-windows.h"

#define WATCHDOG_KEY L"SYSTEM\\CurrentControlSet\\Control\\GraphicsDrivers"
#define PROCESSOR_KEY L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0"
#define PACK_FAMILY L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe"

/* GetPackagesByPackageFamily() of appmodel.h, which Wine lacks. */
typedef LONG(WINAPI *ListPackagesFunc)(PCWSTR family, UINT32 *count, PWSTR *names, UINT32 *length,
                                       WCHAR *buffer);

static json_t *
read_watchdog(void)
{
  static const struct {
    const wchar_t *value;
    const char *fact;
  } settings[] = {
      {L"TdrLevel", "level"},          {L"TdrDelay", "delay"},
      {L"TdrDdiDelay", "ddi_delay"},   {L"TdrLimitCount", "limit_count"},
      {L"TdrLimitTime", "limit_time"},
  };
  json_t *watchdog = json_object();

  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
    ks_registry_copy_number(HKEY_LOCAL_MACHINE, WATCHDOG_KEY, settings[i].value, watchdog,
                            settings[i].fact);
  return watchdog;
}

/* The package's full name, which has its version; NULL if it is not installed. */
static char *
find_compatibility_pack(void)
{
  ListPackagesFunc list =
      ks_win32_find_symbol(GetModuleHandleW(L"kernel32.dll"), "GetPackagesByPackageFamily");
  UINT32 count = 0, length = 0;

  if (list == NULL || list(PACK_FAMILY, &count, NULL, &length, NULL) != ERROR_INSUFFICIENT_BUFFER)
    return NULL;

  g_autofree PWSTR *names = g_new0(PWSTR, count + 1);
  g_autofree wchar_t *buffer = g_new0(wchar_t, length + 1);
  return list(PACK_FAMILY, &count, names, &length, buffer) == ERROR_SUCCESS
             ? ks_windows_narrow(names[0])
             : NULL;
}

json_t *
ks_system_describe(void)
{
  json_t *distribution = json_pack("{ss}", "id", "windows");
  json_t *system = json_pack("{ss si so so}", "os", "windows", "threads",
                             (int)ks_platform_count_usable_threads(), "distribution", distribution,
                             "watchdog", read_watchdog());

  ks_windows_take_text(distribution, "name", g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME));
  ks_windows_take_text(system, "arch", g_strdup(g_getenv("PROCESSOR_ARCHITECTURE")));
  ks_windows_take_text(
      system, "cpu",
      ks_registry_dup_text(HKEY_LOCAL_MACHINE, PROCESSOR_KEY, L"ProcessorNameString"));
  ks_windows_take_text(system, "compatibility_pack", find_compatibility_pack());
  return system;
}

json_t *
ks_system_read_variables(void)
{
  static const char *const names[] = {"OCL_ICD_FILENAMES",  "CUDA_VISIBLE_DEVICES",
                                      "GPU_DEVICE_ORDINAL", "HIP_VISIBLE_DEVICES",
                                      "ZE_AFFINITY_MASK",   "POCL_DEVICES"};
  json_t *variables = json_object();

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
    ks_windows_take_text(variables, names[i], g_strdup(g_getenv(names[i])));
  return variables;
}

/* Windows has no modules or device files to check, and its readings all come from NVML. */

json_t *
ks_system_read_modules(void)
{
  return json_object();
}

json_t *
ks_system_read_nodes(void)
{
  return json_array();
}

json_t *
ks_system_read_sensors(const char *address)
{
  return json_object();
}
