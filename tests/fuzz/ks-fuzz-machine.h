/* A small device and a built program, for the targets that make plans. */
#pragma once

#include "model/device/ks-device.h"
#include "model/program/ks-program.h"

KsDevice *ks_fuzz_device_new(KsDeviceKind kind);

/* The kernels "prepare" and "finish", each with an argument of every kind. */
KsProgram *ks_fuzz_program_new(void);
