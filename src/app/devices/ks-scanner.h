/* Scans this computer in a thread, then runs the test kernels. It emits "changed" whenever any of
 * the answers below may have. */
#pragma once

#include "base/ks-json.h"

#define KS_TYPE_SCANNER (ks_scanner_get_type())
G_DECLARE_FINAL_TYPE(KsScanner, ks_scanner, KS, SCANNER, GObject)

/* Starts again, in place of any work under way. */
void ks_scanner_start(KsScanner *self);
void ks_scanner_stop(KsScanner *self);

/* Pausing cancels the test kernels; resuming runs those that are missing. */
void ks_scanner_set_paused(KsScanner *self, gboolean is_paused);

/* NULL before the first report. They never change: newer facts are another object. */
json_t *ks_scanner_get_facts(KsScanner *self);

gboolean ks_scanner_is_scanning(KsScanner *self);

/* Stays TRUE after a cancel until the test kernels have let go of their devices. */
gboolean ks_scanner_is_testing(KsScanner *self);
