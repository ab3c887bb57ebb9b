/* How much of the computer's cores and memory this process may use. */
#include "base/ks-platform.h"

#include <math.h>
#include <sched.h>
#include <sys/resource.h>

#define KIB 1024.0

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

/* The number after `key` at the start of a line, or `otherwise`. */
static double
read_entry(const char *folder, const char *name, const char *key, double otherwise)
{
  g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
  g_autofree char *pattern = g_strconcat("^", key, "\\s*(\\d+)", NULL);
  g_auto(GStrv) parts =
      g_file_get_contents(path, &text, NULL, NULL)
          ? g_regex_split_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0)
          : NULL;

  return parts != NULL && g_strv_length(parts) > 1 ? g_ascii_strtod(parts[1], NULL) : otherwise;
}

typedef double (*ReadLimitFunc)(const char *folder);

/* In a container only the end of a group's path is mounted, and the rest is simply not found. */
static double
read_upwards(const char *mount, const char *group, ReadLimitFunc read_limit)
{
  g_autofree char *folder = g_build_filename(mount, group, NULL),
                  *above = g_path_get_dirname(group);
  double own = read_limit(folder);

  return g_str_equal(above, group) ? own : fmin(own, read_upwards(mount, above, read_limit));
}

/* The least that our control groups and those above them allow, in either version of them. */
static double
find_group_limit(const char *controller, ReadLimitFunc read_limit)
{
  g_autofree char *text = NULL, *pattern = g_strdup_printf("^$|\\b%s\\b", controller);
  g_autofree char *own_mount = g_build_filename("/sys/fs/cgroup", controller, NULL);
  g_auto(GStrv) lines =
      g_strsplit(g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL) ? text : "", "\n", -1);
  double least = INFINITY;

  for (char **line = lines; *line != NULL; line++) {
    g_auto(GStrv) fields = g_strsplit(*line, ":", 3);

    if (g_strv_length(fields) == 3 && g_regex_match_simple(pattern, fields[1], 0, 0))
      least = fmin(least, read_upwards(*fields[1] == '\0' ? "/sys/fs/cgroup" : own_mount, fields[2],
                                       read_limit));
  }
  return least;
}

/* In cores' worth of time. */
static double
read_quota(const char *folder)
{
  double quota = MAX(read_number(folder, "cpu.max", 0), read_number(folder, "cpu.cfs_quota_us", 0));
  double period =
      MAX(read_number(folder, "cpu.max", 1), read_number(folder, "cpu.cfs_period_us", 0));

  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

guint
ks_platform_count_usable_threads(void)
{
  cpu_set_t cores;
  double count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                 : (int)g_get_num_processors();
  /* Not every cluster confines a job to the cores that it was granted. */
  const char *granted = g_getenv("SLURM_CPUS_ON_NODE");

  if (granted != NULL && g_ascii_strtod(granted, NULL) >= 1)
    count = fmin(count, g_ascii_strtod(granted, NULL));
  return (guint)ceil(fmin(count, find_group_limit("cpu", read_quota)));
}

static double
read_meminfo(const char *key, double otherwise)
{
  return KIB * read_entry("/proc", "meminfo", key, otherwise);
}

/* Cached files give way, so only programs' own and shared memory count as taken. */
static double
read_group_room(const char *folder)
{
  double limit = read_entry(folder, "memory.max", "", INFINITY);

  if (isfinite(limit))
    return limit - read_entry(folder, "memory.stat", "anon ", 0) -
           read_entry(folder, "memory.stat", "shmem ", 0) +
           fmin(read_meminfo("SwapFree:", 0), read_entry(folder, "memory.swap.max", "", INFINITY));

  limit = read_entry(folder, "memory.limit_in_bytes", "", INFINITY);
  if (limit > 0x1p62) /* the first version's way to say "none" */
    return INFINITY;
  return fmin(limit + read_meminfo("SwapFree:", 0),
              read_entry(folder, "memory.memsw.limit_in_bytes", "", INFINITY)) -
         read_entry(folder, "memory.stat", "total_rss ", 0) -
         read_entry(folder, "memory.stat", "total_shmem ", 0);
}

static double
read_own_room(int resource, const char *key)
{
  struct rlimit limit;

  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
             ? (double)limit.rlim_cur - KIB * read_entry("/proc/self", "status", key, 0)
             : INFINITY;
}

guint64
ks_platform_count_spare_memory(void)
{
  double computer = read_meminfo("MemTotal:", INFINITY) + read_meminfo("SwapFree:", 0) -
                    read_meminfo("AnonPages:", 0) - read_meminfo("Shmem:", 0);
  double own = fmin(read_own_room(RLIMIT_AS, "VmSize:"), read_own_room(RLIMIT_DATA, "VmData:"));
  double least = fmin(fmin(computer, own), find_group_limit("memory", read_group_room));

  return (guint64)CLAMP(least, 0, 0x1p62);
}

guint64
ks_platform_count_memory_kills(void)
{
  return (guint64)read_entry("/proc", "vmstat", "oom_kill ", 0);
}

guint64
ks_platform_count_preemptions(void)
{
  struct rusage usage;

  return getrusage(RUSAGE_SELF, &usage) == 0 ? (guint64)usage.ru_nivcsw : 0;
}
