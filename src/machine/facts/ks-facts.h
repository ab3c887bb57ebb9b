/* The devices that follow from what a scan saw. The facts are JSON, as ks-machine.h describes. */
#pragma once

#include "machine/facts/ks-machine.h"
#include "model/device/ks-device.h"

/* One device as one driver offers it. */
typedef struct {
  KsDevice *device;
  gboolean is_available, is_usable; /* the second takes a compiler too */
  guint vendor_id;
  char *address, *uuid; /* NULL where the driver does not say */
  KsMachine *machine;   /* which owns the rest */
  const KsDriverFacts *driver;
  const KsTestFacts *test;
  const json_t *platform, *properties;
} KsDriverDevice;

/* Every KsDriverDevice. A library that is registered twice counts once. */
GPtrArray *ks_machine_list_offers(const KsMachine *machine);
GPtrArray *ks_facts_list_driver_devices(const json_t *facts);

/* The KsDevice items that OpenCL can use or CUDA offers; see ks_device_check_language(). If none
 * can run either language, an error that says why. */
GPtrArray *ks_facts_list_devices(const json_t *facts, GError **error);

/* For a new device that has its id: says which computer it is in. */
void ks_machine_place_device(const KsMachine *machine, KsDevice *device);

/* The widened route through `device`; NULL if it needs none, or there is no Clang. */
KsDevice *ks_machine_widen_device(const KsMachine *machine, KsDevice *device);

/* The seconds after which Windows resets a WDDM card that is busy; 0 if it never does. */
double ks_machine_get_tdr_delay(const KsMachine *machine);

/* The seconds after which a card is reset, where NVIDIA's driver says that it has a limit. */
double ks_machine_get_nvidia_limit(const KsMachine *machine);

/* "nvidia.icd", or the library where a variable named it. */
char *ks_driver_dup_label(const KsDriverFacts *driver);

/* "PoCL 3.1", from a platform's properties. */
char *ks_platform_dup_runtime(const json_t *platform);

/* A product's name without trademark signs and doubled spaces. */
char *ks_name_tidy(const char *name);

/* For the scan, which works on the JSON while it grows. */
KsState ks_facts_get_state(const json_t *part);

/* The KsDriverDevice items of one driver, or of a candidate fix. */
GPtrArray *ks_driver_list_devices(const json_t *driver);

/* For ks_worker_new(): this driver alone, with its fixes. */
GStrv ks_driver_dup_environment(const json_t *driver);
