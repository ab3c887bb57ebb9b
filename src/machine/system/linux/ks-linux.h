/* What the Linux collectors share. */
#pragma once

#include "machine/system/ks-system.h"

/* One of the system's own paths. The folder that holds $KERNELSCOPE_SYSFS stands in for "/". */
char *ks_linux_path(const char *path);

/* A small file's text, trimmed; NULL if it cannot be read. The second takes a system path. */
char *ks_linux_read(const char *folder, const char *name);
char *ks_linux_read_system(const char *path);

/* What a pattern for system paths matches, in order. */
GStrv ks_linux_glob(const char *pattern);

/* NULL for a variable that is empty, too. */
const char *ks_linux_getenv(const char *name);
