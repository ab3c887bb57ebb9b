/* "Add a Computer", which also edits one, and asks before any data may go there. */
#pragma once

#include "workspace/ks-remotes.h"

#include <adwaita.h>

#define KS_TYPE_COMPUTER_DIALOG (ks_computer_dialog_get_type())
G_DECLARE_FINAL_TYPE(KsComputerDialog, ks_computer_dialog, KS, COMPUTER_DIALOG, AdwWindow)

/* `edited` is NULL for a new one. */
void ks_computer_dialog_open(GtkWindow *parent, KsRemotes *remotes, const KsComputer *edited);
