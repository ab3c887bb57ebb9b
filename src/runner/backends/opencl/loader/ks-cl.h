/* The one table through which OpenCL is called. Only workers link this. */
#pragma once

#include "base/ks-json.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>

/* clang-format off */
#define KS_CL_FUNCTIONS(X) \
  X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateSubDevices) \
  X(CreateContext) X(ReleaseContext) X(CreateCommandQueue) X(ReleaseCommandQueue) \
  X(CreateProgramWithSource) X(BuildProgram) X(GetProgramBuildInfo) X(ReleaseProgram) \
  X(CreateKernel) X(CreateKernelsInProgram) X(GetKernelInfo) X(GetKernelArgInfo) \
  X(GetKernelWorkGroupInfo) X(SetKernelArg) X(ReleaseKernel) \
  X(CreateBuffer) X(CreateSubBuffer) X(CreateImage) X(GetSupportedImageFormats) \
  X(CreateSampler) X(ReleaseMemObject) \
  X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueFillBuffer) X(EnqueueCopyBuffer) \
  X(EnqueueReadImage) X(EnqueueWriteImage) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) \
  X(EnqueueCopyBufferToImage) X(EnqueueCopyImageToBuffer) \
  X(EnqueueNDRangeKernel) X(EnqueueMarkerWithWaitList) \
  X(Flush) X(Finish) \
  X(WaitForEvents) X(GetEventInfo) X(GetEventProfilingInfo) X(RetainEvent) X(ReleaseEvent) \
  X(CreateUserEvent) X(SetUserEventStatus) X(SetEventCallback)
/* clang-format on */

typedef struct {
#define KS_CL_MEMBER(name) __typeof__(cl##name) *name;
  KS_CL_FUNCTIONS(KS_CL_MEMBER)
#undef KS_CL_MEMBER
} KsCl;

/* Valid once ks_cl_load() has succeeded: ks_cl.GetDeviceInfo(...). */
extern KsCl ks_cl;

/* Opens the ICD loader, or fails with KS_ERROR_NO_LOADER. No driver loads until the first call. */
gboolean ks_cl_load(GError **error);

/* "CL_OUT_OF_RESOURCES" */
const char *ks_cl_error_name(cl_int status);

#define ks_cl_lacks_memory(status)                                                                 \
  ((status) == CL_MEM_OBJECT_ALLOCATION_FAILURE || (status) == CL_OUT_OF_HOST_MEMORY)

/* TRUE for CL_SUCCESS; otherwise an error that names `call` and the status. */
gboolean ks_cl_check(cl_int status, const char *call, GError **error);

/* A text property, without the padding some drivers add; NULL if the query fails. */
char *ks_cl_device_text(cl_device_id device, cl_device_info property);

/* Loads OpenCL and finds the device of a ks_device_address(). */
cl_device_id ks_cl_find_device(const json_t *address, GError **error);
