/* The kernels and experiments that were last opened or saved. They are kept in the settings, not
 * in the desktop's list, which other programs show: folders are often named after patients. */
#pragma once

#include "base/ks-base.h"

void ks_recent_add(GSettings *settings, const char *path);
void ks_recent_clear(GSettings *settings);

/* Keeps `menu` filled with an item for each, whose action is win.open-recent with a URI. */
void ks_recent_bind_menu(GSettings *settings, GMenu *menu);
