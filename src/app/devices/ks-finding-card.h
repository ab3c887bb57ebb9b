/* One finding: what is wrong, the evidence and the fixes. Commands are copied, never run. */
#pragma once

#include "machine/doctor/ks-finding.h"

#include <adwaita.h>

#define KS_TYPE_FINDING_CARD (ks_finding_card_get_type())
G_DECLARE_FINAL_TYPE(KsFindingCard, ks_finding_card, KS, FINDING_CARD, GtkBox)

/* A title that only repeats `verdict` is left out. With `offers_fix`, a button activates
 * "devices.fix" or "devices.undo-fix", if there is a fix. */
GtkWidget *ks_finding_card_new(const KsFinding *finding, const char *verdict, gboolean offers_fix);
