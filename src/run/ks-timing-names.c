#include "run/ks-timing-names.h"

static char *
dup_cores(const KsTiming *timing)
{
  if (timing->cores_are_shared || timing->threads == 1)
    return g_strdup_printf(ngettext("%u CPU thread", "%u CPU threads", timing->threads),
                           timing->threads);
  return g_strdup_printf(ngettext("%u CPU core", "%u CPU cores", timing->threads), timing->threads);
}

char *
ks_timing_dup_label(const KsTiming *timing)
{
  g_autofree char *count = dup_cores(timing), *cores = ks_device_dup_placed(timing->device, count);

  if (!ks_timing_is_cpu(timing))
    return g_strdup(timing->device->name);
  return g_strjoin(", ", cores, timing->device->vector_unit, NULL);
}

char *
ks_timing_dup_detail(const KsTiming *timing)
{
  const KsDevice *device = timing->device;

  if (device->kind == KS_DEVICE_CPU)
    return g_strdup_printf("%s, %s", device->name, device->runtime);
  if (device->driver_version == NULL || strstr(device->runtime, device->driver_version) != NULL)
    return g_strdup(device->runtime);
  return g_strdup_printf("%s %s", device->runtime, device->driver_version);
}
