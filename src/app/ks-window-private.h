/* What the ks-window*.c files share. */
#pragma once

#include "app/devices/ks-devices-page.h"
#include "app/files/ks-document-saver.h"
#include "app/files/ks-recovery.h"
#include "app/kernel/ks-kernel-page.h"
#include "app/ks-device-chooser.h"
#include "app/ks-window.h"
#include "app/results/ks-results-page.h"

struct _KsWindow {
  AdwApplicationWindow parent_instance;

  AdwViewStack *pages;
  AdwToastOverlay *toasts;
  KsDevicesPage *devices_page;
  KsKernelPage *kernel_page;
  KsResultsPage *results_page;
  KsDeviceChooser *chooser;
  GtkWidget *time_button, *start_bar, *device_bar, *host_bar;
  GtkLabel *device_advice, *host_news;
  GtkButton *stand_in_button, *host_button;
  GMenu *recent_menu;

  KsWorkspace *workspace;
  KsDocumentSaver *saver;
  KsRecovery *recovery;
  double run_asked; /* when, from ks_now() */
  gboolean asking;  /* about unsaved edits, or a file that has moved */
  gboolean closed;
};

#define ks_listen(source, signal, callback, listener)                                              \
  g_signal_connect_object(source, signal, G_CALLBACK(callback), listener, G_CONNECT_SWAPPED)

/* The whole of it; NULL until one is opened. */
const KsExperiment *ks_window_get_experiment(KsWindow *self);
void ks_window_enable(KsWindow *self, const char *action, gboolean enabled);
void ks_window_toast(KsWindow *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The actions of ks-window-run.c. */
void ks_window_init_run(KsWindow *self);
void ks_window_update_run(KsWindow *self);

/* Starts a timed run as soon as it can, in place of any under way. */
void ks_window_time(KsWindow *self);

/* Closes without asking. */
void ks_window_finish(KsWindow *self);

/* Adds the actions that open and save, the drop target, and the question on closing. */
void ks_window_init_files(KsWindow *self);

/* The actions of ks-window-studies.c. */
void ks_window_init_studies(KsWindow *self);
void ks_window_update_studies(KsWindow *self);

/* Those of ks-window-hosts.c. */
void ks_window_init_hosts(KsWindow *self);

/* Whether closing would keep all of the work for the next start, although it has no file. */
gboolean ks_window_keeps_chain(KsWindow *self);

/* Shows `work`, which it takes, without asking; and says if it needs a file that has gone. */
void ks_window_bring_back(KsWindow *self, KsSavedState *work);

/* From and to the settings, which must not be NULL. */
void ks_window_restore_state(KsWindow *self);
void ks_window_remember_state(KsWindow *self);
