/* Puts a project's files into a folder: all of them, or none. */
#pragma once

#include "studies/export/ks-project.h"

/* `files` are KsProjectFile, and `folder` is absolute. After a failure or a cancellation it is as
 * it was, and is gone if this made it. */
gboolean ks_project_write(GPtrArray *files, const char *folder, GCancellable *cancellable,
                          GError **error);
