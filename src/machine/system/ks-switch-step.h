/* What Kernelscope and its elevated step, `kernelscope-switch UUID MODE`, agree on. Plain C. */
#pragma once

/* In the order of NVML's nvmlDriverModel_t. */
#define KS_MODE_NAMES                                                                              \
  {                                                                                                \
    "WDDM", "TCC", "MCDM"                                                                          \
  }

/* The step's exit status. Small numbers are left to Windows and the C library. */
typedef enum {
  KS_STEP_DONE = 0, /* the mode is pending, and was read back */
  KS_STEP_USAGE = 20,
  KS_STEP_NO_NVML,
  KS_STEP_NO_CARD,
  KS_STEP_HAS_DISPLAY,
  KS_STEP_DISPLAY_UNKNOWN,
  KS_STEP_UNSUPPORTED,
  KS_STEP_NO_PERMISSION,
  KS_STEP_NOT_TAKEN,        /* the driver agreed, but the mode is not pending */
  KS_STEP_NVML_ERROR = 1000 /* plus NVML's own code, which is below 1000 */
} KsStepStatus;
