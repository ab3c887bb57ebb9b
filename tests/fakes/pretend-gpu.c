/* PoCL, with its device calling itself a GPU. Kernels really run, so the transfers and the CPU
 * baseline can be tested on a machine that has no GPU. With PRETEND_BUILD_LOG set, it has no
 * extensions and no images, and every build fails with that log. Each launch adds its kernel's name
 * to the file that PRETEND_LAUNCHES names. PRETEND_CPU leaves its type alone,
 * PRETEND_MEMORY gives the bytes that it claims to have, and with PRETEND_TWO a second device
 * pretends too. */
#include "pretend-faults.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch table;
static cl_api_clGetDeviceInfo real_get_device_info;
static const char *build_log, *launches;

static cl_int
answer(const void *bytes, size_t needed, size_t size, void *value, size_t *size_out)
{
  if (size_out != NULL)
    *size_out = needed;
  if (value != NULL && size < needed)
    return CL_INVALID_VALUE;
  if (value != NULL)
    memcpy(value, bytes, needed);
  return CL_SUCCESS;
}

static cl_int CL_API_CALL
refuse_build(cl_program program, cl_uint n_devices, const cl_device_id *devices,
             const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
  return CL_BUILD_PROGRAM_FAILURE;
}

static cl_int CL_API_CALL
get_build_log(cl_program program, cl_device_id device, cl_program_build_info property, size_t size,
              void *value, size_t *size_out)
{
  return answer(build_log, strlen(build_log) + 1, size, value, size_out);
}

static cl_int CL_API_CALL
get_device_info(cl_device_id device, cl_device_info property, size_t size, void *value,
                size_t *size_out)
{
  static const char name[] = "Pretend GPU";
  static const cl_device_type type = CL_DEVICE_TYPE_GPU;
  const char *memory = getenv("PRETEND_MEMORY");

  if (property == CL_DEVICE_NAME)
    return answer(name, sizeof name, size, value, size_out);
  if (property == CL_DEVICE_TYPE && getenv("PRETEND_CPU") == NULL)
    return answer(&type, sizeof type, size, value, size_out);
  if (memory != NULL &&
      (property == CL_DEVICE_GLOBAL_MEM_SIZE || property == CL_DEVICE_MAX_MEM_ALLOC_SIZE))
    return answer(&(cl_ulong){strtoull(memory, NULL, 10)}, sizeof(cl_ulong), size, value, size_out);
  if (build_log != NULL && property == CL_DEVICE_EXTENSIONS)
    return answer("", 1, size, value, size_out);
  if (build_log != NULL && property == CL_DEVICE_IMAGE_SUPPORT)
    return answer(&(cl_bool){CL_FALSE}, sizeof(cl_bool), size, value, size_out);
  return real_get_device_info(device, property, size, value, size_out);
}

static cl_int CL_API_CALL
log_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
           const size_t *global, const size_t *local, cl_uint n_waits, const cl_event *waits,
           cl_event *event)
{
  FILE *log = fopen(launches, "a");
  char name[256] = "";

  if (log == NULL)
    return CL_OUT_OF_RESOURCES;
  table.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  fprintf(log, "%s\n", name);
  fclose(log);
  return table.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, n_waits, waits,
                                      event);
}

static void *
ask_pocl(const char *name)
{
  /* So that a test's kernel can behave differently here than on the CPU. */
  setenv("POCL_EXTRA_BUILD_FLAGS", "-DPRETEND_GPU", 1);

  void *pocl = dlopen("libpocl.so.2", RTLD_NOW | RTLD_LOCAL);
  cl_api_clGetExtensionFunctionAddress ask =
      (cl_api_clGetExtensionFunctionAddress)dlsym(pocl, "clGetExtensionFunctionAddress");

  return ask(name);
}

/* Every OpenCL object starts with a pointer to its driver's table. */
static cl_int CL_API_CALL
get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
  cl_api_clGetPlatformIDs real = (cl_api_clGetPlatformIDs)ask_pocl("clIcdGetPlatformIDsKHR");
  cl_int status = real(capacity, platforms, count);
  cl_device_id devices[2];
  cl_uint n_devices = 0;

  if (status != CL_SUCCESS || platforms == NULL)
    return status;
  if (real_get_device_info != NULL) /* asked again */
    return CL_SUCCESS;
  table = **(cl_icd_dispatch **)platforms[0];
  real_get_device_info = table.clGetDeviceInfo;
  table.clGetDeviceInfo = get_device_info;
  if ((build_log = getenv("PRETEND_BUILD_LOG")) != NULL) {
    (*(cl_icd_dispatch **)platforms[0])->clBuildProgram = refuse_build;
    (*(cl_icd_dispatch **)platforms[0])->clGetProgramBuildInfo = get_build_log;
  }
  if ((launches = getenv("PRETEND_LAUNCHES")) != NULL)
    (*(cl_icd_dispatch **)platforms[0])->clEnqueueNDRangeKernel = log_launch;
  pretend_faults(*(cl_icd_dispatch **)platforms[0]);
  table.clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 2, devices, &n_devices);
  for (cl_uint i = 0; i < n_devices && i < (getenv("PRETEND_TWO") != NULL ? 2U : 1U); i++)
    *(cl_icd_dispatch **)devices[i] = &table;
  return CL_SUCCESS;
}

void *CL_API_CALL
clGetExtensionFunctionAddress(const char *func_name)
{
  return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platforms
                                                          : ask_pocl(func_name);
}
