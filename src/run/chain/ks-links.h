/* The links of a chain in one worker, which keeps their programs and buffers from one execution to
 * the next. An experiment that is no chain is one link. Each link is planned with the output of the
 * one before it, so it is guessed, checked and compared just as it would be with a file.
 * Calls block, and one thread makes them at a time. */
#pragma once

#include "run/chain/ks-hand-over.h"

typedef struct {
  KsDeviceRun *device_run; /* NULL once the worker has ended */
  KsPrepared *prepared;    /* its last execution; NULL if there is none that still holds */
  KsData *output;          /* what it hands on; NULL if it gave nothing */
  guint output_index;      /* among its buffers */
  gboolean is_new;         /* the last call executed it */
  gboolean goes_by_host;   /* it gets the output before it through the computer's memory */
  KsConverter *converter;  /* or through this, unless it is NULL */

  /*< private >*/
  KsInputs *inputs;
  char *key;
  KsLanguage language;
  gboolean is_loaded;      /* the worker holds that execution */
  gboolean suits_watchdog; /* it was far from the limit */
} KsLinkRun;

#define ks_link_run_is_draft(run) ((run)->output != NULL && (run)->output->array->is_draft)

typedef struct KsLinks KsLinks;

/* Called in the running thread when a link is up to date, which it may have been already. FALSE
 * leaves out the rest. */
typedef gboolean (*KsLinkFunc)(KsLinks *links, guint index, gpointer data);

KsLinks *ks_links_new(void);
void ks_links_free(KsLinks *self);

/* Optional: opens the device and builds the first link, while the data is still on its way. */
void ks_links_start(KsLinks *self, const KsRunRequest *request, GCancellable *cancellable);

/* Executes the links that have changed, and those after them. It looks at the data files only with
 * `rereads`. `on_link` may be NULL. An error in a chain names its link. The request must outlast
 * any use of the links' `prepared`, but for their plans and results. */
gboolean ks_links_execute(KsLinks *self, const KsRunRequest *request, gboolean rereads,
                          KsLinkFunc on_link, gpointer data, GCancellable *cancellable,
                          GError **error);

/* For later calls, until one with no `total`: if that link is executed and its output is laid out
 * like `earlier`, only that plane is fetched. Its output is then a draft, and the links after it
 * are left out. */
void ks_links_peek(KsLinks *self, guint index, const KsPeek *peek, KsArray *earlier);

/* Whether that failed only because a kernel cannot be widened. */
gboolean ks_links_are_unwidened(const KsLinks *self);

/* KsLinkRun */
GPtrArray *ks_links_get_runs(const KsLinks *self);

/* Of the last execution; NULL unless that was a chain's. */
KsData *ks_links_get_scan(const KsLinks *self);

/* One that stands for the whole worker, with the steps of all links in its timing. */
KsDeviceRun *ks_links_dup_whole(const KsLinks *self);

/* Gives back the device. The results stay. */
void ks_links_end_worker(KsLinks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsLinks, ks_links_free)
