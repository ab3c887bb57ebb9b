/* The files of a folder that is given as data. */
#pragma once

#include "base/ks-base.h"

#define KS_FOLDER_MAX_DEPTH 6
#define KS_FOLDER_MAX_ENTRIES 100000

/* The paths of its regular files and those of its subfolders, in the order of their names, with 2
 * before 10. Hidden files, thumbnails and links to folders are left out. */
GPtrArray *ks_folder_list(const char *path, GError **error);
