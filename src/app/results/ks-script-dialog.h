/* Asks for the user's script and its Python, or for a time, and starts the run that compares. */
#pragma once

#include "workspace/ks-workspace.h"

#include <adwaita.h>

#define KS_TYPE_SCRIPT_DIALOG (ks_script_dialog_get_type())
G_DECLARE_FINAL_TYPE(KsScriptDialog, ks_script_dialog, KS, SCRIPT_DIALOG, AdwWindow)

/* It emits "chosen" (KsScript *) just before it closes, unless it is cancelled. */
KsScriptDialog *ks_script_dialog_present(GtkWindow *parent, KsWorkspace *workspace);
