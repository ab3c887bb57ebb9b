#include "machine/scan/ks-simulator.h"

#include "machine/system/ks-system.h"

/* Where installations keep the driver, from the folder above that of the `oclgrind` program. */
static const char *const drivers[] = {
    "lib/oclgrind/liboclgrind-rt-icd.so",
    "lib/liboclgrind-rt-icd.so",
    "lib64/liboclgrind-rt-icd.so",
    "lib/oclgrind-rt-icd.dll",
};

static char *
find_driver(void)
{
  g_autofree char *program = g_find_program_in_path("oclgrind");

  for (gsize i = 0; program != NULL && i < G_N_ELEMENTS(drivers); i++) {
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *path = g_build_filename(folder, "..", drivers[i], NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&path);
  }
  return NULL;
}

KsDevice *
ks_simulator_find(GError **error)
{
  g_autofree char *driver = find_driver();

  if (driver == NULL)
    return ks_fail_null(error, KS_ERROR_NO_DEVICE,
                        _("Checking a kernel needs Oclgrind, a free OpenCL simulator, which was "
                          "not found. On Debian and Ubuntu, install the package oclgrind; "
                          "elsewhere, put the oclgrind program on the PATH."));

  /* Its limits are whatever it is told. These refuse nothing that a real device is likely to run.
   */
  KsDevice *device = ks_device_new();
  *device = (KsDevice){
      .id = g_strdup("oclgrind"),
      .name = g_strdup("Oclgrind"),
      .runtime = g_strdup("Oclgrind"),
      .driver_version = g_strdup(""),
      .kind = KS_DEVICE_OTHER,
      .environment = ks_system_isolate_driver(driver),
      .cl_name = g_strdup("Oclgrind Simulator"),
      .compute_units = 4,
      .memory = G_MAXINT32,
      .max_allocation = G_MAXINT32,
      .local_memory = 4 << 20,
      .max_group_size = 4096,
      .max_group_extent = {4096, 4096, 4096},
      .has_fp64 = TRUE,
      .has_images = TRUE,
  };
  return device;
}
