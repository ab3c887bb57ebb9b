#include "runner/backends/opencl/loader/ks-cl.h"

#define MAX_LISTED 64

KsCl ks_cl;

const char *
ks_cl_error_name(cl_int status)
{
#define NAME(name)                                                                                 \
  case CL_##name:                                                                                  \
    return "CL_" #name;
  /* clang-format off */
  switch (status) {
    NAME(SUCCESS)
    NAME(DEVICE_NOT_FOUND) NAME(DEVICE_NOT_AVAILABLE) NAME(COMPILER_NOT_AVAILABLE)
    NAME(MEM_OBJECT_ALLOCATION_FAILURE) NAME(OUT_OF_RESOURCES) NAME(OUT_OF_HOST_MEMORY)
    NAME(PROFILING_INFO_NOT_AVAILABLE) NAME(MEM_COPY_OVERLAP) NAME(IMAGE_FORMAT_MISMATCH)
    NAME(IMAGE_FORMAT_NOT_SUPPORTED) NAME(BUILD_PROGRAM_FAILURE) NAME(MAP_FAILURE)
    NAME(MISALIGNED_SUB_BUFFER_OFFSET) NAME(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    NAME(COMPILE_PROGRAM_FAILURE) NAME(LINKER_NOT_AVAILABLE) NAME(LINK_PROGRAM_FAILURE)
    NAME(DEVICE_PARTITION_FAILED) NAME(KERNEL_ARG_INFO_NOT_AVAILABLE) NAME(INVALID_VALUE)
    NAME(INVALID_DEVICE_TYPE) NAME(INVALID_PLATFORM) NAME(INVALID_DEVICE) NAME(INVALID_CONTEXT)
    NAME(INVALID_QUEUE_PROPERTIES) NAME(INVALID_COMMAND_QUEUE) NAME(INVALID_HOST_PTR)
    NAME(INVALID_MEM_OBJECT) NAME(INVALID_IMAGE_FORMAT_DESCRIPTOR) NAME(INVALID_IMAGE_SIZE)
    NAME(INVALID_SAMPLER) NAME(INVALID_BINARY) NAME(INVALID_BUILD_OPTIONS) NAME(INVALID_PROGRAM)
    NAME(INVALID_PROGRAM_EXECUTABLE) NAME(INVALID_KERNEL_NAME) NAME(INVALID_KERNEL_DEFINITION)
    NAME(INVALID_KERNEL) NAME(INVALID_ARG_INDEX) NAME(INVALID_ARG_VALUE) NAME(INVALID_ARG_SIZE)
    NAME(INVALID_KERNEL_ARGS) NAME(INVALID_WORK_DIMENSION) NAME(INVALID_WORK_GROUP_SIZE)
    NAME(INVALID_WORK_ITEM_SIZE) NAME(INVALID_GLOBAL_OFFSET) NAME(INVALID_EVENT_WAIT_LIST)
    NAME(INVALID_EVENT) NAME(INVALID_OPERATION) NAME(INVALID_GL_OBJECT) NAME(INVALID_BUFFER_SIZE)
    NAME(INVALID_MIP_LEVEL) NAME(INVALID_GLOBAL_WORK_SIZE) NAME(INVALID_PROPERTY)
    NAME(INVALID_IMAGE_DESCRIPTOR) NAME(INVALID_COMPILER_OPTIONS) NAME(INVALID_LINKER_OPTIONS)
    NAME(INVALID_DEVICE_PARTITION_COUNT) NAME(INVALID_PIPE_SIZE) NAME(INVALID_DEVICE_QUEUE)
    NAME(INVALID_SPEC_ID) NAME(MAX_SIZE_RESTRICTION_EXCEEDED) NAME(PLATFORM_NOT_FOUND_KHR)
  default: return _("a driver’s own error");
  }
  /* clang-format on */
}

gboolean
ks_cl_check(cl_int status, const char *call, GError **error)
{
  return status == CL_SUCCESS || ks_fail(error, KS_ERROR_OPENCL, _("%s failed with %s (%d)."), call,
                                         ks_cl_error_name(status), status);
}

char *
ks_cl_device_text(cl_device_id device, cl_device_info property)
{
  size_t size = 0;

  if (ks_cl.GetDeviceInfo(device, property, 0, NULL, &size) != CL_SUCCESS)
    return NULL;

  g_autofree char *text = g_malloc0(size + 1);
  if (ks_cl.GetDeviceInfo(device, property, size, text, NULL) != CL_SUCCESS)
    return NULL;
  return g_utf8_make_valid(g_strstrip(text), -1);
}

cl_device_id
ks_cl_find_device(const json_t *address, GError **error)
{
  guint64 platform = ks_json_get_int(address, "platform");
  guint64 index = ks_json_get_int(address, "device");
  const char *wanted = ks_json_get_text(address, "name");
  cl_platform_id platforms[MAX_LISTED];
  cl_device_id devices[MAX_LISTED];
  cl_uint count = 0;

  if (!ks_cl_load(error))
    return NULL;
  if (ks_cl.GetPlatformIDs(MAX_LISTED, platforms, &count) == CL_SUCCESS &&
      platform < MIN(count, MAX_LISTED) &&
      ks_cl.GetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count) ==
          CL_SUCCESS &&
      index < MIN(count, MAX_LISTED)) {
    g_autofree char *name = ks_cl_device_text(devices[index], CL_DEVICE_NAME);

    if (g_strcmp0(name, wanted) == 0)
      return devices[index];
  }
  return ks_fail_null(
      error, KS_ERROR_NO_DEVICE,
      _("The driver no longer offers %s. Refresh the device list and choose again."), wanted);
}
