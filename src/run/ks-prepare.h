/* The one way from a request to something that can be executed: build, bind, read the files, plan,
 * check, ask the watchdog, and make the data. Calls block. */
#pragma once

#include "run/ks-device-run.h"
#include "run/ks-request.h"

typedef struct {
  KsRunRequest request;
  GCancellable *cancellable;
  KsDeviceRun *device_run; /* has the program, until it has executed; NULL for KS_PURPOSE_PLAN */
  KsPlan *plan;            /* without errors; it holds the program */
  GPtrArray *before;       /* KsArray, or NULL for zeros, for each of the plan's buffers */
  KsResult *result;        /* describes the run; each later stage adds to it */
  KsOutputs *outputs;      /* the chosen device's, once it has executed */
  json_t *slabs;           /* how it is cut, if the device cannot hold it whole; otherwise NULL */
  gboolean was_reset;      /* Windows has reset a card, after which no other gets work */

  /*< private >*/
  GPtrArray *losses;    /* for each buffer, a sentence on what converting it lost, or NULL */
  GPtrArray *movements; /* for ks-rounding.h: a KsArray or NULL for each buffer */
  guint n_shakings;
  KsRunStage stage;
  double from, to;
} KsPrepared;

/* A kernel that cannot be widened is prepared as written, as below. */
KsPrepared *ks_prepare(KsRunRequest *request, GCancellable *cancellable, GError **error);

/* For a request on the widened route that could not go that way. It changes the request's device to
 * the one that runs the kernel as written, and the result says `why`. */
KsPrepared *ks_prepare_as_written(KsRunRequest *request, const char *why, GCancellable *cancellable,
                                  GError **error);

/* For a link of a chain, or any experiment that is executed again and again: on a device run that
 * the caller keeps, and with what is unchanged of the data of `last`, which may be NULL. If it
 * fails because a kernel cannot be widened, `is_unwidened` is set. */
KsPrepared *ks_prepare_on(KsRunRequest *request, KsDeviceRun *device_run, const KsPrepared *last,
                          gboolean *is_unwidened, GCancellable *cancellable, GError **error);

/* Says that the kernel ran as written, and `why`. */
void ks_result_note_as_written(KsResult *result, const char *why);

void ks_prepared_free(KsPrepared *self);

/* Begins a job that fills this part of the progress bar. */
void ks_prepared_enter(KsPrepared *self, KsRunStage stage, double from, double to);

/* A KsProgressFunc within that job, with the KsPrepared for its data. */
void ks_prepared_report(const char *phase, double fraction, gpointer self);

/* Fails if `device`, the chosen one or another, would likely be reset by this work. */
gboolean ks_prepared_check_watchdog(KsPrepared *self, KsDevice *device, GCancellable *cancellable,
                                    GError **error);

/* The plan of the experiment with another setting. It is for the chosen device, wherever `program`
 * was built, since sizes may depend on the device. */
KsPlan *ks_prepared_plan_variant(const KsPrepared *self, const KsExperiment *variant,
                                 KsProgram *program, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsPrepared, ks_prepared_free)
