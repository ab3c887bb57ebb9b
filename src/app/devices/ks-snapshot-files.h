/* Saving and opening snapshots off the main loop. `parent` is any widget in the window, and
 * failures are shown over it. */
#pragma once

#include "base/ks-json.h"

#include <adwaita.h>

/* Asks where. `facts` must not change afterwards. */
void ks_snapshot_files_save(GtkWidget *parent, json_t *facts);

typedef void (*KsSnapshotFunc)(GtkWidget *parent, json_t *facts, const char *name);

/* Asks for the file if `path` is NULL. */
void ks_snapshot_files_open(GtkWidget *parent, const char *path, KsSnapshotFunc on_opened);
