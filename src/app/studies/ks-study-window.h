/* A window for a long study, such as a sweep: it runs a blocking function in a thread, shows its
 * phase, and hands each update to a content widget. Runs, builds and live readings wait meanwhile.
 * Cancel keeps what is shown; closing the window cancels too. */
#pragma once

#include <adwaita.h>

#include "run/ks-run.h"

#define KS_TYPE_STUDY_WINDOW (ks_study_window_get_type())
G_DECLARE_FINAL_TYPE(KsStudyWindow, ks_study_window, KS, STUDY_WINDOW, AdwWindow)

typedef struct {
  /* Called in a thread. It reports through the two post functions, which it may still call once
   * cancelled. An error takes the content's place, or goes above it if there has been an update. */
  gboolean (*run)(KsStudyWindow *window, gpointer job, GCancellable *cancellable, GError **error);
  GDestroyNotify free_job; /* may be NULL */

  /* Called on the main loop. `update` stays valid until this is next called. */
  void (*show)(GtkWidget *content, gpointer update);
  GDestroyNotify free_update;

  /* Optional. Called in a thread, with the last update, once the study has ended. */
  gboolean (*save)(gpointer update, const char *path, GError **error);
  const char *formats[6]; /* for the Export menu: any of "png", "svg", "pdf", "csv" and "json" */

  const char *failure;   /* untranslated heading of an error, if not "Nothing Was Measured" */
  const char *cancelled; /* likewise, what is said after Cancel */
  const char *stopping;  /* likewise; with it, closing the window in mid-study asks first */
} KsStudy;

/* Presents the window and starts. `parent` is any widget of the main window, `subject` the plain
 * subtitle that also names exports, and `study` static. Takes `job`. `content` gets margins and
 * scrolls, and is hidden until the first update. `request` is the job's, if it runs a kernel. */
KsStudyWindow *ks_study_window_open(GtkWidget *parent, const char *title, const char *subject,
                                    GtkWidget *content, const KsStudy *study, gpointer job,
                                    KsRunRequest *request);

/* For the study's thread. The second takes `update`, which the thread must no longer change. */
void ks_study_window_post_progress(KsStudyWindow *self, const char *phase, double fraction);
void ks_study_window_post_update(KsStudyWindow *self, gpointer update);
