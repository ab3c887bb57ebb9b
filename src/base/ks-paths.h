/* Where the program's own files are, found from the running program. */
#pragma once

#include "base/ks-base.h"

typedef enum {
  KS_PATH_WORKER, /* the folder that holds the workers */
  KS_PATH_EXAMPLES,
  KS_PATH_SCHEMAS, /* the folder that holds our gschemas.compiled, and the editor's styles/ */
  KS_PATH_LOCALE,
  KS_PATH_MANUAL,
} KsPath;

char *ks_path_get(KsPath which);

/* The way from `folder` to `path`, both absolute, with ".." as needed. */
char *ks_path_relative(const char *folder, const char *path);

/* For a path that no shell has seen: a leading "~/" becomes the home folder. */
char *ks_path_expand_home(const char *path);

/* Deletes a folder of our own with all it holds. Links are not followed. */
void ks_path_remove_tree(const char *path);
