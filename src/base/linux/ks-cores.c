#include "base/ks-platform.h"

#include <math.h>
#include <sched.h>

void
ks_platform_use_one_core(void)
{
  cpu_set_t cores;

  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

gboolean
ks_platform_cores_are_shared(void)
{
  g_autofree char *active = NULL;

  return g_file_get_contents("/sys/devices/system/cpu/smt/active", &active, NULL, NULL) &&
         *active == '1';
}

static double
read_number(const char *folder, const char *name, guint word)
{
  g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
  g_auto(GStrv) words =
      g_file_get_contents(path, &text, NULL, NULL) ? g_strsplit(text, " ", -1) : NULL;

  return words != NULL && word < g_strv_length(words) ? g_ascii_strtod(words[word], NULL) : 0;
}

/* The cores' worth of time that a control group and those above it allow, in either version of
 * them. In a container only the end of its path is mounted, and the rest is simply not found. */
static double
read_quota(const char *mount, const char *group)
{
  g_autofree char *folder = g_build_filename(mount, group, NULL),
                  *above = g_path_get_dirname(group);
  double quota = MAX(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.cfs_quota_us", 0));
  double period =
      MAX(read_number(folder, "cpu.max", 1), read_number(folder, "cpu.cfs_period_us", 0));
  double own = quota > 0 && period > 0 ? quota / period : G_MAXINT;

  return g_str_equal(above, group) ? own : fmin(own, read_quota(mount, above));
}

guint
ks_platform_count_usable_threads(void)
{
  g_autofree char *text = NULL;
  g_auto(GStrv) lines =
      g_strsplit(g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL) ? text : "", "\n", -1);
  cpu_set_t cores;
  double count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                 : (int)g_get_num_processors();

  for (char **line = lines; *line != NULL; line++) {
    g_auto(GStrv) fields = g_strsplit(*line, ":", 3);

    if (g_strv_length(fields) == 3 && g_regex_match_simple("^$|\\bcpu\\b", fields[1], 0, 0))
      count = fmin(count, read_quota(*fields[1] == '\0' ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu",
                                     fields[2]));
  }
  return (guint)ceil(count);
}
