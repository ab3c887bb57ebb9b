/* The live readings of one NVIDIA card, keyed as in ks-readings.h. */
#include "machine/probe/ks-nvml.h"
#include "machine/probe/ks-probe.h"

#define SENSOR_GPU 0
#define CLOCK_GRAPHICS 0
#define CLOCK_MEMORY 2
#define STRUCT_VERSION(Type, number) ((guint)sizeof(Type) | (number) << 24)

typedef struct {
  guint gpu, memory;
} Utilization;

typedef struct {
  guint version;
  guint64 total, reserved, free, used;
} MemoryV2;

typedef struct {
  guint version;
  int sensor, celsius;
} Temperature;

typedef struct Reading Reading;
struct Reading {
  const char *key;
  void (*read)(const Reading *reading, json_t *sample);
  const char *function;
  int clock;
};

static KsNvmlGpu gpu;

static void
set(json_t *sample, const char *key, int status, double value)
{
  if (status == KS_NVML_SUCCESS)
    json_object_set_new(sample, key, json_real(value));
}

static void
read_scaled(const Reading *reading, json_t *sample, double per_unit)
{
  guint value = 0;
  int status = ks_nvml_call(reading->function, (KsNvmlGpu, guint *), gpu, &value);

  set(sample, reading->key, status, value / per_unit);
}

static void
read_count(const Reading *reading, json_t *sample)
{
  read_scaled(reading, sample, 1);
}

static void
read_milliwatts(const Reading *reading, json_t *sample)
{
  read_scaled(reading, sample, 1000);
}

static void
read_clock(const Reading *reading, json_t *sample)
{
  guint value = 0;
  int status =
      ks_nvml_call(reading->function, (KsNvmlGpu, int, guint *), gpu, reading->clock, &value);

  set(sample, reading->key, status, value);
}

static void
read_load(const Reading *reading, json_t *sample)
{
  Utilization busy = {0};
  int status = ks_nvml_call(reading->function, (KsNvmlGpu, Utilization *), gpu, &busy);

  set(sample, reading->key, status, busy.gpu);
}

/* The newer call leaves the driver's reserve out of what is used, as nvidia-smi does. */
static void
read_memory(const Reading *reading, json_t *sample)
{
  MemoryV2 memory = {STRUCT_VERSION(MemoryV2, 2U)};
  int status = ks_nvml_call("nvmlDeviceGetMemoryInfo_v2", (KsNvmlGpu, MemoryV2 *), gpu, &memory);

  if (status != KS_NVML_SUCCESS) {
    KsNvmlMemory old = {0};

    status = ks_nvml_call(reading->function, (KsNvmlGpu, KsNvmlMemory *), gpu, &old);
    memory = (MemoryV2){.total = old.total, .used = old.used};
  }
  set(sample, reading->key, status, (double)memory.used);
  set(sample, "memory_total_bytes", status, (double)memory.total);
}

static void
read_temperature(const Reading *reading, json_t *sample)
{
  Temperature now = {STRUCT_VERSION(Temperature, 1U), SENSOR_GPU};
  int status = ks_nvml_call("nvmlDeviceGetTemperatureV", (KsNvmlGpu, Temperature *), gpu, &now);

  if (status != KS_NVML_SUCCESS) {
    guint old = 0;

    status = ks_nvml_call(reading->function, (KsNvmlGpu, int, guint *), gpu, SENSOR_GPU, &old);
    now.celsius = (int)old;
  }
  set(sample, reading->key, status, now.celsius);
}

static const Reading readings[] = {
    {"load_percent", read_load, "nvmlDeviceGetUtilizationRates"},
    {"memory_used_bytes", read_memory, "nvmlDeviceGetMemoryInfo"},
    {"temperature_celsius", read_temperature, "nvmlDeviceGetTemperature"},
    {"power_watts", read_milliwatts, "nvmlDeviceGetPowerUsage"},
    {"power_limit_watts", read_milliwatts, "nvmlDeviceGetEnforcedPowerLimit"},
    {"clock_mhz", read_clock, "nvmlDeviceGetClockInfo", CLOCK_GRAPHICS},
    {"max_clock_mhz", read_clock, "nvmlDeviceGetMaxClockInfo", CLOCK_GRAPHICS},
    {"memory_clock_mhz", read_clock, "nvmlDeviceGetClockInfo", CLOCK_MEMORY},
    {"max_memory_clock_mhz", read_clock, "nvmlDeviceGetMaxClockInfo", CLOCK_MEMORY},
    {"link_generation", read_count, "nvmlDeviceGetCurrPcieLinkGeneration"},
    {"max_link_generation", read_count, "nvmlDeviceGetMaxPcieLinkGeneration"},
    {"link_width", read_count, "nvmlDeviceGetCurrPcieLinkWidth"},
    {"max_link_width", read_count, "nvmlDeviceGetMaxPcieLinkWidth"},
};

json_t *
ks_op_open_nvml(const json_t *args, GError **error)
{
  if (!ks_nvml_start(error) ||
      !ks_nvml_check(ks_nvml_call(ks_nvml_newest("nvmlDeviceGetHandleByPciBusId_v2",
                                                 "nvmlDeviceGetHandleByPciBusId"),
                                  (const char *, KsNvmlGpu *), ks_json_get_text(args, "address"),
                                  &gpu),
                     error))
    return NULL;

  json_t *names = json_array();
  for (gsize i = 0; i < G_N_ELEMENTS(readings); i++)
    json_array_append_new(names, json_string(readings[i].key));
  return json_pack("{so}", "readings", names);
}

json_t *
ks_op_read_nvml(const json_t *args, GError **error)
{
  json_t *sample = json_object();

  for (gsize i = 0; i < G_N_ELEMENTS(readings); i++) {
    if (g_str_equal(readings[i].key, ks_json_get_text(args, "reading")))
      readings[i].read(&readings[i], sample);
  }
  return sample;
}
