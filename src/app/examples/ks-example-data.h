/* Asks for the user's data for an example, and runs it on that. */
#pragma once

#include "app/ks-compat.h"

/* `window` has the action win.example-with-paths. `action` picks files or folders. */
void ks_example_ask_for_data(GtkWidget *window, const char *name, KsFileAction action);
