/* Building an experiment's source on a device, in a worker. Calls block. */
#pragma once

#include "ipc/ks-worker.h"
#include "model/device/ks-device.h"
#include "model/experiment/ks-experiment.h"
#include "model/program/ks-program.h"

typedef enum {
  KS_BUILD_COLD = 1 << 0,        /* with the driver's compile cache off */
  KS_BUILD_ONE_THREAD = 1 << 1,  /* confine a CPU runtime to one core */
  KS_BUILD_RUN_NOTHING = 1 << 2, /* G_IO_ERROR_PERMISSION_DENIED if types would need measuring */
} KsBuildFlags;

/* A source that doesn't compile is not an error here: see KsProgram's `built`. NULL means that
 * the compiler could not be asked, crashed or hung. */
KsProgram *ks_build(const KsExperiment *experiment, const KsDevice *device, KsBuildFlags flags,
                    GCancellable *cancellable, GError **error);

/* Moves messages that are about the text given to a compiler to the experiment's own files. */
gboolean ks_build_locate(KsProgram *program, const KsExperiment *experiment, GError **error);

/* Text that changes whenever something other than the source would change the build. */
char *ks_build_dup_settings(const KsExperiment *experiment);

/* The same in a worker that the caller keeps, to run the kernels in as its `link`. `context` and
 * `build` get the seconds that each took. */
KsProgram *ks_build_in(KsWorker *worker, guint link, const KsExperiment *experiment,
                       const KsDevice *device, KsBuildFlags flags, double *context, double *build,
                       GCancellable *cancellable, GError **error);

/* The same for a source of our own making, of which nothing needs to be learnt. */
gboolean ks_build_made_source(KsWorker *worker, guint link, const char *source, const char *options,
                              const KsDevice *device, KsBuildFlags flags, double *context,
                              double *build, GCancellable *cancellable, GError **error);

/* For OpenCL, as the first cold build would. */
gboolean ks_build_open_device(KsWorker *worker, const KsDevice *device, GCancellable *cancellable);
