/* The facts of a scan, read once from their JSON, whose keys are the names of these members.
 *
 * The JSON leaves out what could not be read. Here that gives "", 0, FALSE, KS_UNKNOWN, an empty
 * list or the first value of an enum, whose keys are its other values in lower case, with hyphens.
 * Only a `json_t` may be NULL. OpenCL's properties stay JSON, keyed as in ks-properties.h. */
#pragma once

#include "base/ks-json.h"

#define KS_FACTS_VERSION 2

#define KS_VENDOR_NVIDIA 0x10de
#define KS_VENDOR_AMD 0x1002
#define KS_VENDOR_INTEL 0x8086

typedef enum {
  KS_UNKNOWN,
  KS_NO,
  KS_YES,
} KsTruth;

/* A number for which 0 is an answer. Negative if unknown. */
typedef gint64 KsKnownInt;

typedef enum {
  KS_STATE_FAILED,
  KS_STATE_PENDING,
  KS_STATE_OK,
  KS_STATE_MISSING, /* the library does not load */
  KS_STATE_CRASHED,
  KS_STATE_TIMED_OUT,
} KsState;

/* How a job of the scan went. Its keys stand among those of the part that holds it. */
typedef struct {
  gboolean is_present; /* the facts have this part */
  KsState state;
  const char *detail; /* why it failed, or how it died */
  const char *output; /* the end of what its worker printed */
} KsJobFacts;

/* Whose library something is. */
typedef enum {
  KS_MAKE_UNKNOWN,
  KS_MAKE_NVIDIA,
  KS_MAKE_AMD,
  KS_MAKE_INTEL,
  KS_MAKE_RUSTICL,
  KS_MAKE_CLOVER,
  KS_MAKE_POCL,
} KsMake;

/* Linux resets the card at `address` when a kernel has kept it busy for `ms`. */
typedef struct {
  const char *address;
  gint64 vendor_id, ms;
} KsLimitFacts;

/* The Tdr values that are set on Windows. */
typedef struct {
  KsKnownInt level, delay, ddi_delay, limit_count, limit_time;
} KsTdrFacts;

/* From os-release. */
typedef struct {
  const char *id, *id_like, *version, *name;
} KsDistributionFacts;

typedef struct {
  const char *os, *cpu, *kernel, *arch;
  KsDistributionFacts distribution;
  const char *container; /* "docker", "podman", "apptainer", "kubernetes", "lxc"... */
  const char *scheduler; /* in a job: "slurm", "pbs", "lsf", "sge", "condor" or "flux" */
  const char *conda;     /* the active environment's prefix */
  gint64 threads;
  gint64 suspends;      /* how often the machine has slept since it started */
  gint64 address_limit; /* in bytes, as "ulimit -v" sets it */
  gboolean is_root, flatpak, wsl;
  gboolean nomodeset;      /* among the boot options */
  gboolean kernel_removed; /* the running kernel's modules are gone, and another's are there */
  KsTruth secure_boot;
  GPtrArray *time_limits; /* KsLimitFacts */
  KsTdrFacts watchdog;
  const char *compatibility_pack; /* the full name of Microsoft's package */
} KsSystemFacts;

typedef struct {
  KsTruth loaded, blacklisted;
  KsTruth on_disk;          /* for the running kernel */
  KsTruth open;             /* NVIDIA's open module, and not its closed one */
  const char *version;      /* of the one that is loaded */
  const char *disk_version; /* of NVIDIA's, if it is not loaded */
} KsModuleFacts;

typedef struct {
  KsModuleFacts nvidia, nvidia_uvm, nouveau, amdgpu, radeon, i915, xe;
} KsModulesFacts;

typedef enum {
  KS_REFUSAL_NONE,
  KS_REFUSAL_DENIED,  /* by the file's mode */
  KS_REFUSAL_BLOCKED, /* by a cgroup */
  KS_REFUSAL_NO_DEVICE,
  KS_REFUSAL_OTHER,
} KsRefusal;

/* /dev/nvidiactl, /dev/nvidia-uvm, /dev/kfd and /dev/dxg always; /dev/nvidiaN and
 * /dev/dri/renderDN for each that exists or that a card should have, with its `address`. */
typedef struct {
  const char *path, *address;
  KsTruth exists, opens;
  KsRefusal error;
  const char *mode; /* "0660" */
  gint64 group;
  const char *group_name;
  KsTruth in_group;
  gboolean joined; /* the group lists the user; without `in_group`, a new login is due */
} KsNodeFacts;

typedef enum {
  KS_USE_UNKNOWN,
  KS_USE_OPENCL,
  KS_USE_CUDA,
  KS_USE_NVML,
  KS_USE_COMPANION, /* a driver loads it when it needs it */
} KsLibraryUse;

/* A known library on disk. */
typedef struct {
  const char *name, *folder;
  const char *path;    /* with its links resolved */
  const char *version; /* from the file's name, for NVIDIA only */
  KsMake vendor;
  KsLibraryUse role;
  gboolean in_search_path; /* this is the file that the bare name leads to */
} KsLibraryFacts;

typedef struct {
  double speed;
  gint64 width;
} KsLaneFacts;

typedef struct {
  gboolean is_present;
  const char *address, *vendor, *name;
  gint64 class, vendor_id, device_id;
  const char *driver, *driver_version; /* the module that is bound, or Windows' service */
  gboolean boot_display;
  KsLaneFacts link, max_link;
  KsLaneFacts slot_link; /* the most that the port above can do */
  KsKnownInt bar_size;   /* the largest window onto its memory that has an address, in bytes */

  /* Windows only. */
  const char *driver_date, *registry_key, *opencl_driver, *opencl_key;
  KsKnownInt problem, adapter_type;
  gboolean needs_restart;
  KsTruth has_monitor;
} KsPciFacts;

typedef struct {
  KsJobFacts outcome;
  GPtrArray *cards; /* KsPciFacts */
  const char *log;  /* the last complaints of GPU drivers in Linux's log, if that can be read */
} KsBusFacts;

typedef struct {
  gboolean is_present;
  const char *name, *uuid, *address;
  const char *driver_model, *pending_driver_model; /* "WDDM", "TCC", "MCDM", or "none" on Linux */
  gint64 memory, compute_mode;
  KsTruth display_active, mig;
  gboolean display_attached;
  KsKnownInt mig_instances;
} KsGpuFacts;

/* A failure's detail ends in "NVML" and the code. */
typedef struct {
  KsJobFacts outcome;
  const char *driver_version, *cuda_version;
  gboolean can_switch, knows_mcdm;
  GPtrArray *gpus;   /* KsGpuFacts */
  gint64 card_error; /* NVML's code for a card that it counts but cannot open */
} KsNvmlFacts;

typedef enum {
  KS_FOLDER_SOUND,
  KS_FOLDER_MISSING,
  KS_FOLDER_UNREADABLE,
  KS_FOLDER_LIST, /* of folders */
  KS_FOLDER_NOT_A_FOLDER,
} KsFolderProblem;

typedef struct {
  KsJobFacts outcome;
  const char *kind; /* "ocl-icd" or "khronos" */
  const char *version, *path, *searched;
  const char *searched_by; /* the variable that chose `searched`, "conda", or "" by default */
  KsFolderProblem searched_problem;
  const char *built_in;      /* a folder of its own that the loader was built to read */
  const char *searched_mode; /* of an unreadable folder */
  const char *first_missing; /* of a missing one: the highest folder on its path that is missing */
} KsLoaderFacts;

typedef enum {
  KS_TESTED_NONE,
  KS_TESTED_CONTEXT,
  KS_TESTED_BUILD,
  KS_TESTED_RUN,
  KS_TESTED_ANSWER,
} KsTestStage;

/* The test kernel on one device, once that is due. */
typedef struct {
  KsJobFacts outcome;
  const json_t *json;      /* with the kernel's properties */
  gint64 platform, device; /* by index */
  KsTestStage stage;       /* that failed */
  const char *log;
} KsTestFacts;

typedef struct {
  const json_t *properties;
  const json_t *devices; /* the properties of each */
} KsPlatformFacts;

/* Loaders fail on a file with one of the last four; Kernelscope reads it. */
typedef enum {
  KS_ICD_SOUND,
  KS_ICD_UNREADABLE,
  KS_ICD_DANGLING,
  KS_ICD_EMPTY,
  KS_ICD_NOT_TEXT,
  KS_ICD_CRLF,
  KS_ICD_BLANKS,
  KS_ICD_BOM,
  KS_ICD_EXTRA_LINES,
} KsIcdProblem;

/* Why the loader passes a registration over. */
typedef enum {
  KS_IGNORED_NOT,
  KS_IGNORED_EXTENSION,
  KS_IGNORED_OTHER_FOLDER,
  KS_IGNORED_VARIABLE,
  KS_IGNORED_SWITCHED_OFF, /* a value under Windows' Khronos key that is not a DWORD of 0 */
} KsIgnoredReason;

/* A registration, and what its library did when loaded alone. A stale one is KS_STATE_MISSING. */
typedef struct {
  KsJobFacts outcome;
  const json_t *json;
  const char *source;  /* the .icd file, variable or registry key; "fix" if only a fix names it */
  const char *library; /* as registered, tidied */
  const char *path;    /* the file that this led to */
  const char *version; /* of Intel's GPU runtime, if that offers nothing */
  const char *error;   /* OpenCL's, if listing failed for another reason than finding nothing */
  const char *mode;    /* of an unreadable file */
  const char *fix;     /* the id of the applied fix */
  KsMake vendor;       /* where the library's name is a known one */
  KsMake make;         /* not a key: the same, or else a guess from the names */
  KsIcdProblem problem;
  KsIgnoredReason reason;
  KsTruth is_driver; /* it has an ICD entry point */
  gboolean untidy;
  gboolean exists;      /* with KS_STATE_MISSING: the file is there, and will not load */
  gboolean per_device;  /* on Windows, only a card's own key names it */
  GPtrArray *platforms; /* KsPlatformFacts */
  GPtrArray *tests;     /* KsTestFacts */
} KsDriverFacts;

/* What the loader gives other programs, with every driver in one process. */
typedef struct {
  KsJobFacts outcome;
  KsKnownInt n_platforms;
  const json_t *names; /* of the devices */
} KsTogetherFacts;

/* These three are as ks-fixes.h describes them. */
typedef enum {
  KS_FIX_UNKNOWN,
  KS_FIX_REGISTER,
  KS_FIX_SEARCH_PATH,
  KS_FIX_REPLACE_ICD,
  KS_FIX_USE_IGNORED,
  KS_FIX_SET_VARIABLE,
  KS_FIX_UNSET_VARIABLE,
} KsFixKind;

typedef struct {
  const char *address, *uuid;
  gint64 platform, device;
} KsGainFacts;

typedef struct {
  KsDriverFacts driver; /* its keys stand among these */
  const char *id, *variable, *value, *folder;
  KsFixKind kind;
  KsTruth worked;
  GPtrArray *gained; /* KsGainFacts */
} KsFixFacts;

/* Failed if the file of fixes was refused. */
typedef struct {
  KsJobFacts outcome;
  GPtrArray *applied, *candidates; /* KsFixFacts */
} KsFixesFacts;

/* The CUDA driver or its test, as a whole or on one card. `call` and `error` name what failed. */
typedef struct {
  KsJobFacts outcome;
  const char *cuda_version, *name, *address, *call, *error;
  KsTruth correct;
  GPtrArray *cards; /* KsCudaFacts */

  /* Of a card, and not in the test. */
  const char *uuid;
  gint64 capability;    /* 86 for 8.6 */
  gint64 shared_memory; /* the most that a block can ask for */
  gint64 memory, units;
  gboolean has_time_limit, is_integrated;
} KsCudaFacts;

/* A copy of NVRTC. Most are never loaded, and have no state. */
typedef struct {
  KsJobFacts outcome;
  const json_t *json;
  const char *path;
  gint64 major;          /* from the file's name */
  const json_t *headers; /* the folders with those of its release */
  gboolean has_cccl;     /* cuda/std and cub are among them */
  const char *version;
  const json_t *archs; /* the capabilities that it builds for */
  gboolean is_tried;   /* not a key: it has a state */
} KsNvrtcFacts;

typedef struct {
  KsJobFacts outcome;
  const char *named; /* by KERNELSCOPE_NVRTC, in place of a search */
  GPtrArray *copies; /* KsNvrtcFacts, the user's own choice first */
} KsNvrtcSearchFacts;

/* A toolkit, an SDK or OpenCL's own files. `include` and the libraries are folders. */
typedef struct {
  const char *name, *path, *version, *compiler, *include, *library, *library32;
} KsKitFacts;

typedef struct {
  KsJobFacts outcome;
  KsKitFacts opencl;          /* on Linux */
  GPtrArray *toolkits, *sdks; /* KsKitFacts; the second on Windows */
} KsToolsFacts;

/* Not in version 1. */
typedef struct {
  gboolean is_present;
  const char *vector_unit;
  const char *clang; /* the name of that program, if there is one */
} KsWidenerFacts;

/* Only in the facts of another computer. */
typedef struct {
  const char *name;
  gint64 threads;
  gboolean cores_are_shared;
} KsHostFacts;

/* Windows has no modules, nodes or links. */
typedef struct {
  KsSystemFacts system;
  const json_t *variables; /* those set that steer a loader or a driver, or hide devices */
  KsModulesFacts modules;
  GPtrArray *nodes;     /* KsNodeFacts */
  GPtrArray *libraries; /* KsLibraryFacts */
  KsBusFacts pci;
  KsNvmlFacts nvml;
  KsLoaderFacts loader;
  GPtrArray *drivers, *ignored; /* KsDriverFacts */
  KsTogetherFacts together;
  KsFixesFacts fixes;
  KsWidenerFacts widener;
  KsHostFacts host;
  KsToolsFacts tools;
  KsCudaFacts cuda_driver;
  KsNvrtcSearchFacts nvrtc; /* only where CUDA offers a card */
  KsCudaFacts cuda;         /* comes with the test kernels */
  const json_t *snapshot;   /* only in facts that come from a file; see ks-snapshot.h */

  /* Not keys. */
  gboolean is_windows;
  KsPciFacts no_pci; /* each stands in where there is none */
  KsGpuFacts no_gpu;
  KsTestFacts no_test;
  json_t *facts;
  GPtrArray *lists;
} KsMachine;

/* Reference counted. It points into `facts`, so read them again after they have changed. */
KsMachine *ks_machine_read(const json_t *facts);
KsMachine *ks_machine_ref(const KsMachine *self);
void ks_machine_unref(KsMachine *self);

/* NULL if it is not set. */
const char *ks_machine_get_variable(const KsMachine *self, const char *name);

/* Each is NULL if the facts have none such. */
const KsNodeFacts *ks_machine_find_node(const KsMachine *self, const char *path);
const KsLibraryFacts *ks_machine_find_library(const KsMachine *self, const char *name);
const KsDriverFacts *ks_machine_find_running(const KsMachine *self, KsMake make);

/* In a container or a Flatpak sandbox, where the kernel's drivers are the host's. */
gboolean ks_machine_is_boxed(const KsMachine *self);

/* Whether OpenCL may still offer more devices. */
gboolean ks_machine_awaits_drivers(const KsMachine *self);

/* The first registration that led to the same library as `driver`, which may be `driver`. */
const KsDriverFacts *ks_machine_find_original(const KsMachine *self, const KsDriverFacts *driver);

gboolean ks_driver_has_devices(const KsDriverFacts *driver);

/* It crashed or hung. */
gboolean ks_outcome_is_fatal(const KsJobFacts *outcome);

/* The keys of these values; "" for the first make or refusal. */
const char *ks_state_key(KsState state);
const char *ks_make_key(KsMake make);
const char *ks_refusal_key(KsRefusal refusal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsMachine, ks_machine_unref)
