/* An OpenCL.dll with the version in old-loader.rc, which finds no driver. */
#include "runner/backends/opencl/loader/ks-cl.h"

#define STUB(name)                                                                                 \
  int stub_##name(void) __asm__("cl" #name);                                                       \
  int stub_##name(void)                                                                            \
  {                                                                                                \
    return CL_PLATFORM_NOT_FOUND_KHR;                                                              \
  }

KS_CL_FUNCTIONS(STUB)
