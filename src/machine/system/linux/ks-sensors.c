/* A card's sensors in sysfs, as amdgpu, i915 and xe publish them. */
#include "machine/system/linux/ks-linux.h"

#include <math.h>

#define HWMON "hwmon/hwmon*/"

/* The first row of a key whose file can be read counts. */
static const struct {
  const char *key, *pattern;
  double per_unit;
  gboolean may_be_zero; /* elsewhere, 0 is how a driver says "none" */
} sensors[] = {
    {"vendor_id", "vendor", 1},
    {"link_width", "current_link_width", 1},
    {"max_link_width", "max_link_width", 1},

    /* amdgpu; the others share the first temperature */
    {"load_percent", "gpu_busy_percent", 1, TRUE},
    {"memory_used_bytes", "mem_info_vram_used", 1, TRUE},
    {"memory_total_bytes", "mem_info_vram_total", 1},
    {"temperature_celsius", HWMON "temp1_input", 1e3},
    {"power_watts", HWMON "power1_average", 1e6, TRUE},
    {"power_watts", HWMON "power1_input", 1e6, TRUE},
    {"power_limit_watts", HWMON "power1_cap", 1e6},
    {"clock_mhz", HWMON "freq1_input", 1e6, TRUE},
    {"memory_clock_mhz", HWMON "freq2_input", 1e6, TRUE},

    /* i915 */
    {"idle_seconds", "drm/card*/power/rc6_residency_ms", 1e3},
    {"idle_seconds", "drm/card*/gt/gt0/rc6_residency_ms", 1e3},
    {"energy_joules", HWMON "energy1_input", 1e6},
    {"power_limit_watts", HWMON "power1_max", 1e6},
    {"clock_mhz", "drm/card*/gt_act_freq_mhz", 1, TRUE},
    {"max_clock_mhz", "drm/card*/gt_RP0_freq_mhz", 1},

    /* xe, where channel 1 is the card and 2 the chip's package */
    {"idle_seconds", "tile0/gt0/gtidle/idle_residency_ms", 1e3},
    {"energy_joules", HWMON "energy2_input", 1e6},
    {"power_limit_watts", HWMON "power2_max", 1e6},
    {"temperature_celsius", HWMON "temp2_input", 1e3},
    {"clock_mhz", "tile0/gt0/freq0/act_freq", 1, TRUE},
    {"max_clock_mhz", "tile0/gt0/freq0/rp0_freq", 1},
};

/* The number that starts the first file to match; NaN if there is none. */
static double
read_number(const char *folder, const char *pattern)
{
  g_autofree char *path = g_build_filename(folder, pattern, NULL);
  g_auto(GStrv) found = ks_linux_glob(path);
  g_autofree char *text = found[0] != NULL ? ks_linux_read(found[0], NULL) : NULL;
  char *end = NULL;
  double value = text != NULL ? g_ascii_strtod(text, &end) : NAN;

  return end != text && isfinite(value) ? value : NAN;
}

static void
read_generation(json_t *sample, const char *key, const char *folder, const char *name)
{
  static const double gigatransfers[] = {2.5, 5, 8, 16, 32, 64, 128};
  double speed = read_number(folder, name);

  for (guint i = 0; i < G_N_ELEMENTS(gigatransfers); i++) {
    if (speed == gigatransfers[i])
      json_object_set_new(sample, key, json_real(i + 1));
  }
}

json_t *
ks_system_read_sensors(const char *address)
{
  g_autofree char *folder = g_build_filename("/sys/bus/pci/devices", address, NULL);
  json_t *sample = json_object();

  for (gsize i = 0; i < G_N_ELEMENTS(sensors); i++) {
    if (json_object_get(sample, sensors[i].key) != NULL)
      continue;

    double value = read_number(folder, sensors[i].pattern) / sensors[i].per_unit;
    if (value > 0 || (value == 0 && sensors[i].may_be_zero))
      json_object_set_new(sample, sensors[i].key, json_real(value));
  }
  read_generation(sample, "link_generation", folder, "current_link_speed");
  read_generation(sample, "max_link_generation", folder, "max_link_speed");
  return sample;
}
