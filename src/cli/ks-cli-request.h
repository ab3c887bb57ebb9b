/* What the commands that execute an experiment share: its options, its file and its device. */
#pragma once

#include "cli/ks-cli-bind.h"
#include "cli/ks-cli-host.h"
#include "cli/ks-cli-targets.h"
#include "cli/ks-cli.h"
#include "run/ks-run.h"

typedef struct {
  KsBindings bindings;
  GPtrArray *shares; /* of a chain: the KsBindings of each link */
  char *device;
  gboolean ignores_watchdog;
  KsTargets targets; /* added by the command, and checked before anything is executed */
  char *path;        /* of the kernel or experiment that was opened */
  KsExperiment *experiment;
  KsRunRequest run; /* its `bind` applies the bindings to `experiment` */
} KsCliRequest;

/* Parses the bindings, --device and the command's `own` options, leaving one operand. */
gboolean ks_cli_request_parse(KsCliRequest *request, GStrv *argv, const char *summary,
                              const GOptionEntry *own, GError **error);

/* Scans, and returns the one of `devices` that --device asks for, or for NULL the best for the
 * language. Warns of what was passed over. The caller frees `devices`, even after an error. */
KsDevice *ks_cli_choose_device(const char *wanted, KsLanguage language, GPtrArray **devices,
                               GError **error);

/* Opens the kernel, experiment or example `name`, finds the devices, and fills in `run`. */
gboolean ks_cli_request_open(KsCliRequest *request, const char *name, GError **error);

/* The same without the devices. */
gboolean ks_cli_request_open_file(KsCliRequest *request, const char *name, GError **error);
void ks_cli_request_clear(KsCliRequest *request);

/* Like ks_cli_fail(), and says how to give a choice that is wanting. */
KsExit ks_cli_request_fail(const GError *error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KsCliRequest, ks_cli_request_clear)
