/* What a scan saw, as plain JSON, and what follows from it without looking at the machine again.
 *
 * What could not be read is left out, so a missing key means unknown, never false. A part marked
 * (*) has a "state", and a "detail" if that is a failure. A vendor is "nvidia", "amd", "intel",
 * "rusticl", "clover" or "pocl". OpenCL properties are keyed as in ks-properties.h.
 *
 * version
 * system     os, cpu, threads, kernel, arch, is_root, flatpak, wsl, secure_boot
 *            distribution {id, id_like, version, name}, from os-release
 *            container    "docker", "podman", "apptainer", "kubernetes", "lxc"...; "" outside one
 *            scheduler    "slurm", "pbs", "lsf", "sge", "condor" or "flux" inside a job, else ""
 *            conda        the active environment's prefix, else ""
 *            suspends     how often the machine has slept since it started
 * variables  {NAME: value}: those set that steer a loader or a driver, or hide devices
 * modules    {NAME: {loaded, version, on_disk, blacklisted}} for nvidia, nvidia_uvm, nouveau,
 *            amdgpu, radeon, i915 and xe; "on_disk" is for the running kernel
 * nodes      [{path, exists, opens, error, mode, group, group_name, in_group, joined, address}]
 *            /dev/nvidiactl, /dev/nvidia-uvm, /dev/kfd and /dev/dxg always; /dev/nvidiaN and
 *            /dev/dri/renderDN for each that exists or that a card should have, with its "address"
 *            error   "denied" (the file's mode), "blocked" (a cgroup), "no-device" or "other"
 *            mode    text such as "0660"; "group" is the number
 *            joined  the group lists the user; without "in_group", a new login is due
 * libraries  [{name, vendor, role, path, folder, version, in_search_path}]: known libraries on disk
 *            role     "opencl", "cuda" or "nvml"; "path" has its links resolved
 *            version  from the file's name, for NVIDIA only
 *            in_search_path  this is the file that the bare name leads to
 * pci (*)    cards [{address, class, vendor_id, device_id, vendor, name, boot_display, driver,
 *                    driver_version, link, max_link, slot_link}]; no "driver" if none is bound
 *            each link is {speed, width}; "slot_link" is the most that the port above can do
 * nvml (*)   driver_version, cuda_version, gpus [{name, uuid, address, driver_model, compute_mode,
 *            ...}], as probe/ks-probe-nvml.c reads them
 * loader (*) kind ("ocl-icd" or "khronos"), version, path, searched
 *            searched_by       the variable that chose "searched", "conda", or "" by default
 *            searched_problem  "missing", "unreadable", "list" (of folders) or "not-a-folder"
 * drivers    [(*)] one for each registration, loaded alone; no state if it names no library
 *            source     the .icd file, the variable, or "fix" where only a fix registers it
 *            library    as registered, tidied; "path" is the file that it led to
 *            vendor     where the library's name is a known one
 *            problem    of the file: "unreadable", "dangling", "empty", "not-text", or, with
 *                       "untidy" true, "crlf", "blanks", "bom" or "extra-lines". Loaders fail on an
 *                       untidy file; Kernelscope reads it
 *            is_driver  false if the library loads but has no ICD entry point
 *            exists     with the state "missing": true if the file is there and will not load
 *            fix, environment  the id of the applied fix, and what that changes for this driver
 *            platforms  [{properties, devices: [properties]}]
 *            tests      [(*) {platform, device, stage, log}], by index, once the test kernel is
 *                       due. The stage that failed is "context", "build", "run" or "answer"
 *            A stale file has the state "missing"; for a doubled one see ks_facts_find_original().
 * ignored    [{source, library, reason}]: registrations that the loader passes over, because of
 *            the file's "extension", because it looks in an "other-folder", or because it does
 *            not read that "variable"
 * together (*)  n_platforms: every driver in one process, as other programs load them. Only with
 *            two drivers or more
 * fixes (*)  applied [fix], candidates [fix]: see ks-fixes.h. Failed if the file was refused
 * widener    vector_unit, and "clang", the name of that program, if there is one. Not in version 1
 * tools (*), cuda (*)  see ks-tools.h; "cuda" comes with the test kernels
 *
 * Windows has no modules, nodes or links, and adds to the other parts:
 * system     watchdog {level, delay, ddi_delay, limit_count, limit_time}: the Tdr values set
 *            compatibility_pack  the full name of Microsoft's package, if it is installed
 * pci        cards [{driver_date, problem, needs_restart, has_monitor, registry_key, adapter_type,
 *            opencl_driver, opencl_key}]; "driver" is the service, and "problem" 0 or a code
 * drivers    "source" is a registry key; "per_device" if only a card's own key names the library
 * ignored    the reason "switched-off", for a value under the Khronos key that is not a DWORD of 0
 *
 * snapshot   {saved}: only in facts that come from a file; see ks-snapshot.h */
#pragma once

#include "model/device/ks-device.h"

#define KS_FACTS_VERSION 2

typedef enum {
  KS_STATE_FAILED,
  KS_STATE_PENDING,
  KS_STATE_OK,
  KS_STATE_MISSING, /* the library does not load */
  KS_STATE_CRASHED,
  KS_STATE_TIMED_OUT,
} KsState;

const char *ks_state_key(KsState state);
KsState ks_facts_get_state(const json_t *part);

gboolean ks_facts_are_of_windows(const json_t *facts);

/* The seconds after which Windows resets a WDDM card that is busy; 0 if it never does. */
double ks_facts_get_watchdog(const json_t *facts);

/* Whether OpenCL may still offer more devices. */
gboolean ks_facts_awaits_drivers(const json_t *facts);

/* One device as one driver offers it. The JSON belongs to the facts. */
typedef struct {
  KsDevice *device;
  gboolean is_usable;
  char *address, *uuid; /* NULL where the driver does not say */
  const json_t *driver, *platform, *properties;
  const json_t *test; /* its entry in the driver's "tests", or NULL */
} KsDriverDevice;

/* Every KsDriverDevice. A library that is registered twice counts once. */
GPtrArray *ks_facts_list_driver_devices(const json_t *facts);

/* Those of one driver, or of a candidate fix. */
GPtrArray *ks_driver_list_devices(const json_t *driver);

/* For ks_worker_new(): this driver alone, with its fixes. */
GStrv ks_driver_dup_environment(const json_t *driver);

/* The entry in its "tests", or NULL. */
const json_t *ks_driver_find_test(const json_t *driver, gint64 platform, gint64 device);

/* The widened route through `device`; NULL if it needs none, or there is no Clang. */
KsDevice *ks_facts_widen_device(const json_t *facts, KsDevice *device);

/* The usable KsDevice items; with none, an error that says why. */
GPtrArray *ks_facts_list_devices(const json_t *facts, GError **error);

/* The first registration that led to the same library as `driver`, which may be `driver`. */
const json_t *ks_facts_find_original(const json_t *facts, const json_t *driver);

/* "nvidia.icd", or the library where a variable named it. */
char *ks_driver_dup_label(const json_t *driver);

/* "PoCL 3.1", from a platform's properties. */
char *ks_platform_dup_runtime(const json_t *platform);

/* A product's name without trademark signs and doubled spaces. */
char *ks_name_tidy(const char *name);
