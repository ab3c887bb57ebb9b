/* Windows' loader cannot be limited to one driver, so a worker that is given one calls it directly.
 * Each object of a driver starts with a pointer to its functions, the oldest among them. */
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS

#include "base/windows/ks-win32.h"
#include "runner/backends/opencl/loader/ks-cl.h"

#include <CL/cl_icd.h>

typedef void *(CL_API_CALL *FindExtensionFunc)(const char *name);

static __typeof__(clGetPlatformIDs) *list_platforms;
static __typeof__(clGetDeviceInfo) *exported_ask_device;

static cl_int CL_API_CALL
list_none(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
  return CL_PLATFORM_NOT_FOUND_KHR;
}

static const cl_icd_dispatch *
get_dispatch(cl_platform_id platform)
{
  return *(const cl_icd_dispatch **)platform;
}

static cl_int CL_API_CALL
ask_platform(cl_platform_id platform, cl_platform_info name, size_t size, void *value,
             size_t *needed)
{
  return get_dispatch(platform)->clGetPlatformInfo(platform, name, size, value, needed);
}

/* One library's platforms may each have their own functions. Work on a device starts here. */
static cl_int CL_API_CALL
list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
             cl_uint *count)
{
  const cl_icd_dispatch *dispatch = get_dispatch(platform);

#define FROM_DISPATCH(name) ks_cl.name = dispatch->cl##name;
  KS_CL_FUNCTIONS(FROM_DISPATCH)
  ks_cl.GetPlatformIDs = list_platforms;
  ks_cl.GetPlatformInfo = ask_platform;
  ks_cl.GetDeviceIDs = list_devices;
  return dispatch->clGetDeviceIDs(platform, type, room, devices, count);
}

static gboolean
use_dispatch(HMODULE library)
{
  FindExtensionFunc find = ks_win32_find_symbol(library, "clGetExtensionFunctionAddress");

  list_platforms = find != NULL ? find("clIcdGetPlatformIDsKHR") : NULL;
  ks_cl = (KsCl){.GetPlatformIDs = list_platforms,
                 .GetPlatformInfo = ask_platform,
                 .GetDeviceIDs = list_devices};
  return list_platforms != NULL;
}

/* Wine edits this one answer, even when only its size is asked for. */
static cl_int CL_API_CALL
ask_device(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *needed)
{
  cl_device_exec_capabilities unwanted = 0;

  return name == CL_DEVICE_EXECUTION_CAPABILITIES && value == NULL
             ? exported_ask_device(device, name, sizeof unwanted, &unwanted, needed)
             : exported_ask_device(device, name, size, value, needed);
}

static gboolean
use_exports(HMODULE library)
{
  gboolean has_all = TRUE;

#define FROM_EXPORTS(name)                                                                         \
  has_all &= (ks_cl.name = ks_win32_find_symbol(library, "cl" #name)) != NULL;
  KS_CL_FUNCTIONS(FROM_EXPORTS)
  exported_ask_device = ks_cl.GetDeviceInfo;
  ks_cl.GetDeviceInfo = ask_device;
  return has_all;
}

static gboolean
load_driver(const char *name, GError **error)
{
  HMODULE library = ks_win32_load_library(name, error);

  /* Wine's OpenCL.dll stands in for a driver, and has only exports. */
  if (library != NULL && !use_dispatch(library) && !use_exports(library))
    ks_cl.GetPlatformIDs = list_none;
  return library != NULL;
}

static gboolean
load_loader(GError **error)
{
  g_autoptr(GError) cause = NULL;
  HMODULE library = ks_win32_load_library("OpenCL.dll", &cause);

  return (library != NULL && use_exports(library)) ||
         ks_fail(error, KS_ERROR_NO_LOADER,
                 _("The OpenCL loader, OpenCL.dll, is missing or unusable (%s). It comes with the "
                   "graphics driver: install the newest one from the card’s maker."),
                 cause != NULL ? cause->message : _("it is older than OpenCL 1.2"));
}

gboolean
ks_cl_load(GError **error)
{
  static gboolean loaded;
  const char *driver = g_getenv(KS_DRIVER_VARIABLE);

  if (!loaded)
    loaded = driver != NULL ? load_driver(driver, error) : load_loader(error);
  return loaded;
}
