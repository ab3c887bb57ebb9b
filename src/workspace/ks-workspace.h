/* All that a window shows and no widget owns, with its parts joined: the scan feeds the choice of
 * device, that feeds the document, and runs go through the queue into the log. */
#pragma once

#include "workspace/ks-device-choice.h"
#include "workspace/ks-document.h"
#include "workspace/ks-live.h"
#include "workspace/ks-remotes.h"
#include "workspace/ks-run-controller.h"
#include "workspace/ks-run-log.h"
#include "workspace/ks-scanner.h"
#include "workspace/ks-standby.h"

struct KsWorkspace {
  GSettings *settings; /* may be NULL */
  KsJobQueue *queue;
  KsScanner *scanner;
  KsRemotes *remotes;
  KsDeviceChoice *choice;
  KsDocument *document;
  KsLive *live;
  KsRunController *run;
  KsStandby *standby;
  KsRunLog *log;
};

/* Starts a scan. */
KsWorkspace *ks_workspace_new(GSettings *settings);

/* Cancels all work but the log's. Nothing may be asked of it afterwards. */
void ks_workspace_close(KsWorkspace *self);
void ks_workspace_free(KsWorkspace *self);

/* For a run or a study of the open experiment, on the chosen device; there must be both. It owns
 * copies of its parts, so a thread can have it. */
KsRunRequest *ks_workspace_dup_request(KsWorkspace *self);
void ks_run_request_free(gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsWorkspace, ks_workspace_free)
