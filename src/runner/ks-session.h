/* Private to the runner: what its requests hand on to one another. */
#pragma once

#include "runner/ks-backend.h"

/* A program with its buffers and steps. A chain has several, and anything else has one. */
typedef struct {
  const KsBackend *backend; /* NULL until it has been built */
  GPtrArray *memories;      /* KsMemory */
  GPtrArray *launches;      /* KsLaunch, one a step; empty until it has been executed */
  guint repeat;
  gsize slices; /* launches of each step in a round */
  double first_kernel_time;
  struct KsConveyor *conveyor; /* if its buffers are too large for the device; otherwise NULL */
} KsSessionLink;

typedef struct {
  gboolean is_cpu;
  guint threads;         /* of a CPU; otherwise 0 */
  gboolean is_simulated; /* by Oclgrind, for a check */
  gboolean lacks_types;  /* since not even the kernel that measures them was allowed to run */

  GPtrArray *links; /* KsSessionLink, in the order of the chain */
  double timeout;
  gboolean has_launched; /* so an error may be a kernel's doing */
} KsSession;

extern KsSession ks_session;

/* The link that is being worked on, and its back end. */
extern KsSessionLink *ks_link;
extern const KsBackend *ks_backend;

/* Turns to that link, which is made if it is new. */
void ks_session_select(guint index);

/* Turns to the first link from `*index` on that has been executed, and moves `*index` past it. */
gboolean ks_session_select_next(guint *index);

/* Runs the statement after it with each executed link selected in turn. */
#define ks_each_link for (guint link_index = 0; ks_session_select_next(&link_index);)

/* Frees the selected link's steps, and with `all` its buffers. */
void ks_session_unload(gboolean all);

/* Frees the steps and the buffers of the links after this one, which may share its memory. */
void ks_session_unload_after(guint index);
