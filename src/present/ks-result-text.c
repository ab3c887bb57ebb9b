#include "present/ks-result-text.h"

#include "base/ks-text.h"
#include "model/experiment/ks-examples.h"

char *
ks_result_dup_heading(const KsResult *result)
{
  const KsDevice *device = result->device->device;
  g_autofree char *name = ks_device_dup_placed(device, device->name);

  /* Translators: a kernel's name, and the device it ran on. */
  return g_strdup_printf(C_("heading", "%s on %s"), ks_example_translate(result->title), name);
}

char *
ks_step_time_dup_memory(const KsStepTime *step, KsLanguage language)
{
  g_autofree char *group = ks_format_bytes(step->local_memory);
  g_autofree char *item = ks_format_bytes(step->private_memory);
  /* NVIDIA's driver counts one byte for a kernel that declares no local memory. */
  gboolean has_local = step->local_memory > 1;
  gboolean is_cuda = language == KS_LANGUAGE_CUDA;

  if (has_local && step->private_memory > 0)
    return g_strdup_printf(is_cuda ? _("%s shared per block, %s local per thread")
                                   : _("%s local a group, %s private an item"),
                           group, item);
  if (has_local)
    return g_strdup_printf(is_cuda ? _("%s shared per block") : _("%s local a group"), group);
  if (step->private_memory > 0)
    return g_strdup_printf(is_cuda ? _("%s local a thread") : _("%s private an item"), item);
  return NULL;
}
