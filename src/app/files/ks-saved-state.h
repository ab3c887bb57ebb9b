/* An experiment together with what its files hold: all that is needed to tell what is unsaved. */
#pragma once

#include "model/experiment/ks-experiment.h"

typedef struct {
  KsExperiment *experiment;
  char *path;         /* of the experiment file; NULL for a kernel alone */
  char *saved_source; /* as last read or written */
  char *saved_form;   /* likewise, from ks_experiment_to_text() with no folder */
} KsWork;

/* The endings of kernel and experiment files, for a file filter and for a test. */
extern const char *const ks_kernel_extensions[];
gboolean ks_path_is_kernel(const char *path);

/* Takes the experiment, which counts as saved. */
KsWork *ks_work_new(KsExperiment *experiment, const char *path);
void ks_work_free(KsWork *work);

/* The name of the user's experiment file, or else of the source. */
char *ks_work_dup_name(const KsWork *work);

/* Whether the form differs from the saved one. */
gboolean ks_work_has_form_edits(const KsWork *work);
void ks_work_mark_form_saved(KsWork *work);

/* Versioned JSON. Reading gives NULL for damage, and for a later version. */
char *ks_work_to_text(const KsWork *work);
KsWork *ks_work_from_text(const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsWork, ks_work_free)
