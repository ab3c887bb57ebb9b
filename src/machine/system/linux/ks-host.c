/* Where the program runs: distribution, sandbox, job, variables and kernel modules. */
#include "base/ks-platform.h"
#include "machine/system/linux/ks-linux.h"

#include <sys/utsname.h>
#include <unistd.h>

#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

/* A file, or else a variable, whose presence means `name`. */
typedef struct {
  const char *sign, *name;
} Sign;

static const Sign containers[] = {
    {"KUBERNETES_SERVICE_HOST", "kubernetes"},
    {"/.singularity.d", "apptainer"},
    {"/run/.containerenv", "podman"},
    {"/.dockerenv", "docker"},
    {"/dev/.lxc", "lxc"},
    {"/run/systemd/container", "other"},
    {NULL, ""},
};

static const Sign schedulers[] = {
    {"SLURM_JOB_ID", "slurm"}, {"SLURM_JOBID", "slurm"},
    {"PBS_JOBID", "pbs"},      {"LSB_JOBID", "lsf"},
    {"SGE_TASK_ID", "sge"},    {"_CONDOR_JOB_AD", "condor"},
    {"FLUX_JOB_ID", "flux"},   {NULL, ""},
};

static gboolean
exists(const char *path)
{
  g_autofree char *full = ks_linux_path(path);

  return g_file_test(full, G_FILE_TEST_EXISTS);
}

static const char *
recognize(const Sign *at)
{
  while (at->sign != NULL &&
         !(*at->sign == '/' ? exists(at->sign) : ks_linux_getenv(at->sign) != NULL))
    at++;
  return at->name;
}

/* What the one group in `pattern` matches, or NULL. */
static char *
extract(const char *pattern, const char *text)
{
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;

  return text != NULL && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1)
                                                               : NULL;
}

/* Consumes `text`, and leaves the key out if it is NULL. */
static void
take_text(json_t *object, const char *key, char *text)
{
  if (text != NULL)
    json_object_set_new(object, key, ks_json_text(text));
  g_free(text);
}

/* Flatpak shows its runtime in /etc, but a fix is for the host. */
static void
read_distribution(json_t *system)
{
  static const char *const files[] = {"/run/host/os-release", "/etc/os-release",
                                      "/usr/lib/os-release"};
  static const char *const keys[][2] = {
      {"id", "ID"}, {"id_like", "ID_LIKE"}, {"version", "VERSION_ID"}, {"name", "PRETTY_NAME"}};
  g_autofree char *text = NULL;

  for (gsize i = exists("/.flatpak-info") ? 0 : 1; text == NULL && i < G_N_ELEMENTS(files); i++)
    text = ks_linux_read_system(files[i]);
  if (text == NULL)
    return;

  json_t *distribution = json_object();
  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
    g_autofree char *pattern = g_strconcat("^", keys[i][1], "=(.*)$", NULL);
    g_autofree char *quoted = extract(pattern, text);

    take_text(distribution, keys[i][0], quoted != NULL ? g_shell_unquote(quoted, NULL) : NULL);
  }
  json_object_set_new(system, "distribution", distribution);
}

/* Four bytes of attributes, then the value. A machine that did not start by UEFI has none, but a
 * container may only be hiding the firmware. */
static void
read_secure_boot(json_t *system)
{
  g_autofree char *path = ks_linux_path(SECURE_BOOT);
  g_autofree char *bytes = NULL;
  gsize size = 0;

  if (g_file_get_contents(path, &bytes, &size, NULL) && size == 5)
    json_object_set_new(system, "secure_boot", json_boolean(bytes[4]));
  else if (exists("/sys/firmware/acpi") && !exists("/sys/firmware/efi"))
    json_object_set_new(system, "secure_boot", json_false());
}

json_t *
ks_system_describe(void)
{
  g_autofree char *cpus = ks_linux_read_system("/proc/cpuinfo");
  g_autofree char *kernel = ks_linux_read_system("/proc/sys/kernel/osrelease");
  g_autofree char *suspends = ks_linux_read_system("/sys/power/suspend_stats/success");
  const char *conda = g_getenv("CONDA_PREFIX");
  gboolean is_wsl = kernel != NULL &&
                    g_regex_match_simple("microsoft", kernel, G_REGEX_CASELESS | G_REGEX_RAW, 0);
  json_t *system = json_pack("{ss si sb sb sb ss ss so}", "os", "linux", "threads",
                             (int)ks_platform_count_usable_threads(), "is_root", geteuid() == 0,
                             "flatpak", exists("/.flatpak-info"), "wsl", is_wsl, "container",
                             recognize(containers), "scheduler", recognize(schedulers), "conda",
                             ks_json_text(conda != NULL ? conda : ""));
  struct utsname names;

  take_text(system, "cpu", extract("^model name\\s*: *(.*)$", cpus));
  take_text(system, "kernel", g_steal_pointer(&kernel));
  if (uname(&names) == 0)
    json_object_set_new(system, "arch", ks_json_text(names.machine));
  if (suspends != NULL)
    json_object_set_new(system, "suspends", json_integer(g_ascii_strtoll(suspends, NULL, 10)));
  read_distribution(system);
  read_secure_boot(system);
  return system;
}

json_t *
ks_system_read_variables(void)
{
  static const char *const names[] = {
      "OCL_ICD_VENDORS",
      "OCL_ICD_FILENAMES",
      "OPENCL_VENDOR_PATH",
      "OPENCL_LAYERS",
      "LD_LIBRARY_PATH",
      "LD_PRELOAD",
      "CUDA_VISIBLE_DEVICES",
      "NVIDIA_VISIBLE_DEVICES",
      "NVIDIA_DRIVER_CAPABILITIES",
      "ROCR_VISIBLE_DEVICES",
      "HIP_VISIBLE_DEVICES",
      "GPU_DEVICE_ORDINAL",
      "ROC_ENABLE_PRE_VEGA",
      "HSA_OVERRIDE_GFX_VERSION",
      "ZE_AFFINITY_MASK",
      "RUSTICL_ENABLE",
      "POCL_DEVICES",
  };
  json_t *variables = json_object();

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
    take_text(variables, names[i], g_strdup(g_getenv(names[i])));
  return variables;
}

/* modprobe's settings and the kernel's command line, as one text. */
static char *
read_module_settings(void)
{
  g_auto(GStrv) files = ks_linux_glob("/{{etc,run,lib,usr/lib}/modprobe.d/*.conf,proc/cmdline}");
  GString *settings = g_string_new(NULL);

  for (char **file = files; *file != NULL; file++) {
    g_autofree char *text = ks_linux_read(*file, NULL);

    g_string_append_printf(settings, "%s\n", text != NULL ? text : "");
  }
  return g_string_free(settings, FALSE);
}

/* In file names the underscore is a hyphen, and Debian adds "-current" to NVIDIA's modules. */
static gboolean
is_in_index(const char *index, const char *name)
{
  g_autofree char *file = g_strdelimit(g_strdup(name), "_", '-');
  gboolean is_nvidia = g_str_has_prefix(name, "nvidia");
  g_autofree char *pattern = is_nvidia
                                 ? g_strconcat("/nvidia(-current|-tesla|-open|-legacy|-\\d+x*)*",
                                               file + strlen("nvidia"), "\\.ko", NULL)
                                 : g_strconcat("/", file, "\\.ko", NULL);

  return g_regex_match_simple(pattern, index, G_REGEX_RAW, 0);
}

static json_t *
read_module(const char *name, const char *index, const char *settings)
{
  g_autofree char *folder = g_strconcat("/sys/module/", name, NULL);
  g_autofree char *version = g_strconcat(folder, "/version", NULL);
  g_autofree char *ban = g_strdup_printf(
      "^\\s*blacklist\\s+%s\\s*$|^[^#\\n]*[._]blacklist=(\\S*,)?%s(,|\\s)", name, name);
  json_t *module =
      json_pack("{sb}", "blacklisted",
                g_regex_match_simple(ban, settings, G_REGEX_MULTILINE | G_REGEX_RAW, 0));

  if (exists("/sys/module"))
    json_object_set_new(module, "loaded", json_boolean(exists(folder)));
  if (index != NULL)
    json_object_set_new(module, "on_disk", json_boolean(is_in_index(index, name)));
  take_text(module, "version", ks_linux_read_system(version));
  return module;
}

json_t *
ks_system_read_modules(void)
{
  static const char *const names[] = {"nvidia", "nvidia_uvm", "nouveau", "amdgpu",
                                      "radeon", "i915",       "xe"};
  g_autofree char *kernel = ks_linux_read_system("/proc/sys/kernel/osrelease");
  g_autofree char *path = g_strconcat("/lib/modules/", kernel, "/modules.dep", NULL);
  g_autofree char *index = kernel != NULL ? ks_linux_read_system(path) : NULL;
  g_autofree char *settings = read_module_settings();
  g_autofree char *banner = ks_linux_read_system("/proc/driver/nvidia/version");
  json_t *modules = json_object();

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
    json_object_set_new(modules, names[i], read_module(names[i], index, settings));

  /* Some sandboxes hide /sys/module and pass this file through. */
  if (banner != NULL) {
    json_t *nvidia = json_object_get(modules, "nvidia");

    json_object_set_new(nvidia, "loaded", json_true());
    take_text(nvidia, "version", extract("^NVRM.*? (\\d+\\.[\\d.]+) ", banner));
  }
  return modules;
}

gboolean
ks_system_run_switch(const char *uuid, const char *mode, guint *status, GError **error)
{
  return ks_fail(error, KS_ERROR_USAGE, _("only Windows drivers have modes"));
}
