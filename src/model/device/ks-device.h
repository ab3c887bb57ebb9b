/* A device, with all that a worker needs to reach it through its driver alone. */
#pragma once

#include "base/ks-json.h"
#include "model/program/ks-language.h"

typedef enum {
  KS_DEVICE_GPU,
  KS_DEVICE_CPU,
  KS_DEVICE_OTHER,
} KsDeviceKind;

#define KS_POCL_PLATFORM "Portable Computing Language"

/* How the work gets to a device. */
typedef enum {
  KS_ROUTE_DRIVER,  /* the kernel as written, to a driver that makes the most of it */
  KS_ROUTE_SCALAR,  /* the same to a CPU runtime that leaves the vector units idle, as PoCL does */
  KS_ROUTE_WIDENED, /* the kernel as ks-widen.h makes it, to such a runtime */
  KS_ROUTE_NATIVE,  /* no kernel, but an example's C version */
} KsRoute;

/* How a card of NVIDIA's runs CUDA. Any other device has only zeros. */
typedef struct {
  char *uuid, *address;  /* 32 hex digits, and "0000:01:00.0": the first that is set finds it */
  char *nvrtc;           /* the path of the compiler that suits it */
  GStrv headers;         /* the folders with that release's own, such as cuda_fp16.h */
  char *obstacle;        /* in place of those two, sentences on what to do; otherwise NULL */
  guint64 shared_memory; /* the most that a block can ask for; 0 if that is not known */
} KsCudaRoute;

/* Of a device in another computer. One in this computer has only zeros. */
typedef struct {
  char *name;    /* as it was added, which finds its link */
  guint threads; /* that may be used there */
  gboolean cores_are_shared;
  char *vector_unit;
} KsDeviceHost;

/* Reference counted, and not changed once the scan has filled it in. */
typedef struct KsDevice {
  char *id;      /* the same after a restart or a change of order: settings keep this */
  char *name;    /* for people: "NVIDIA H200", "AMD EPYC" */
  char *runtime; /* for people: "PoCL 3.1", "NVIDIA CUDA" */
  char *driver_version;
  KsDeviceKind kind;
  KsRoute route;
  char *platform;              /* CL_PLATFORM_NAME; may be NULL */
  char *vector_unit;           /* "AVX-512", on the widened route; otherwise NULL */
  struct KsDevice *as_written; /* likewise: the device whose runtime it uses */

  GStrv environment; /* for ks_worker_new(): limits the loader to this device's driver */
  char *cl_name;     /* CL_DEVICE_NAME, to check that the two indices still lead here */
  guint platform_index, device_index; /* as counted under that environment */

  guint compute_units;
  guint64 memory, max_allocation, local_memory; /* bytes */
  gsize max_group_size, max_group_extent[3];
  gboolean understates_group_size; /* NVIDIA's driver says 256 for kernels that run with 1024 */
  gboolean has_fp64, has_images;
  gboolean shares_host_memory; /* as an integrated GPU does */
  double watchdog; /* seconds after which the system resets it in mid-kernel; 0 for never */

  KsDeviceHost host;
  KsCudaRoute cuda;
  char *opencl_obstacle; /* of a card that has only CUDA, sentences on why; otherwise NULL */
} KsDevice;

KsDevice *ks_device_new(void);
/* One that can be changed before it is handed on. */
KsDevice *ks_device_copy(const KsDevice *device);
KsDevice *ks_device_new_widened(KsDevice *as_written, const char *vector_unit);
KsDevice *ks_device_ref(KsDevice *device);
void ks_device_unref(KsDevice *device);

/* KS_ERROR_NO_DEVICE, with the reason, if it cannot run kernels in that language. */
gboolean ks_device_check_language(const KsDevice *device, KsLanguage language, GError **error);

/* Says that it is in the same computer as `host` tells of. */
void ks_device_set_host(KsDevice *device, const KsDeviceHost *host);

/* `text`, and then "in gpu1" if the device is in another computer. */
char *ks_device_dup_placed(const KsDevice *device, const char *text);

/* Of a CPU: those that may be kept busy. */
guint ks_device_count_threads(const KsDevice *device);

/* A copy with the limits that hold for that language. */
KsDevice *ks_device_copy_for(const KsDevice *device, KsLanguage language);

/* A CPU runs CUDA as OpenCL that the widener makes of it: as written too, with one lane. */
#define ks_device_translates(device, language)                                                     \
  ((language) == KS_LANGUAGE_CUDA && (device)->kind == KS_DEVICE_CPU)

/* For work that is not about speed, or not about a kernel. */
#define ks_device_get_plain(device) ((device)->as_written != NULL ? (device)->as_written : (device))

/* The longest row of work-items that a group can be, as a power of two. */
gsize ks_device_get_group_limit(const KsDevice *device);

/* "gpu", "cpu" or "other", for JSON. */
const char *ks_device_kind_key(KsDeviceKind kind);

/* What results say of a device; it holds no paths. */
json_t *ks_device_to_json(const KsDevice *device);

/* What a request carries so that either back end can find the device. */
json_t *ks_device_address(const KsDevice *device);

/* The one to use when nobody has chosen: of those that can run `language`, the strongest GPU, else
 * the CPU's fastest route. NULL if there are none. */
KsDevice *ks_devices_best(GPtrArray *devices, KsLanguage language);

/* By id, by kind ("gpu", "cpu"), or by a part of the name or runtime, in any letter case; NULL
 * matches all. Where several match, the best of them. If none of them can run `language`, the error
 * has the reason. The widened route has the name "vectorised" and no other. */
KsDevice *ks_devices_find(GPtrArray *devices, const char *text, KsLanguage language,
                          GError **error);

/* Its name and runtime, with a number if others have the same. */
char *ks_devices_dup_label(GPtrArray *devices, const KsDevice *device);

/* Those that could share the work of `chosen`. The list holds no references. */
GPtrArray *ks_devices_list_other_gpus(GPtrArray *devices, const KsDevice *chosen,
                                      KsLanguage language);

/* Those in that computer, or for NULL in this one. */
GPtrArray *ks_devices_list_at(GPtrArray *devices, const char *host);

/* Why a GPU that is better than `chosen` cannot run `language`; NULL if there is none such. */
char *ks_devices_explain_passed_over(GPtrArray *devices, const KsDevice *chosen,
                                     KsLanguage language);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsDevice, ks_device_unref)
