/* Keeps the spare worker of run/ks-spare.h while a timed run is likely to be asked for. */
#pragma once

#include "workspace/ks-job.h"

#define KS_TYPE_STANDBY (ks_standby_get_type())
G_DECLARE_FINAL_TYPE(KsStandby, ks_standby, KS, STANDBY, GObject)

KsStandby *ks_standby_new(KsWorkspace *workspace);
void ks_standby_set_wanted(KsStandby *self, gboolean is_wanted);
