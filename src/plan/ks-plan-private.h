/* Private to plan/, whose guess/ and resolve/ call one another. Sizes and values refer to one
 * another in any order, so each is worked out on first use. A resolver reports its own problem;
 * whatever depends on it then fails without a word, so that one mistake gives one message. */
#pragma once

#include "plan/resolve/ks-planner.h"

typedef struct {
  const KsExperiment *experiment;
  KsInputs *inputs;
  const KsDevice *device;
  KsPlan *plan;
  KsPlanBuffer *lead;   /* the buffer that guesses follow: the first input; may be NULL */
  GHashTable *progress; /* of each field that has been started */
  GSList *open_sites;   /* the KsSites being worked out, the latest first */
  guint round;          /* what "round" stands for now */
  gboolean saw_round;   /* since it was cleared, something has followed "round" */
} KsPlanner;

/* A field of the form. Expressions in it see the arguments of `step`. */
typedef struct {
  KsPlanner *planner;
  KsPlace place;
  guint step;
  const char *name;
} KsPlanField;

/* What a scalar's name says about it. */
typedef enum {
  KS_MEANS_WIDTH,
  KS_MEANS_HEIGHT,
  KS_MEANS_DEPTH,
  KS_MEANS_COUNT,
  KS_MEANS_NOTHING,
} KsMeaning;

#define ks_extent_get(extent, meaning)                                                             \
  ((meaning) == KS_MEANS_COUNT ? ks_shape_count(extent) : ks_shape_get_side(extent, meaning))

#define ks_plan_field_step(site) ((KsPlanStep *)(site)->planner->plan->steps->pdata[(site)->step])
#define ks_plan_field_request(site)                                                                \
  ((const KsStep *)(site)->planner->experiment->steps->pdata[(site)->step])

/* It is worked out once, from the first round's values. */
#define ks_plan_field_is_fixed(site)                                                               \
  ((site)->place == KS_PLACE_BUFFER || (site)->place == KS_PLACE_REPEAT ||                         \
   (site)->place == KS_PLACE_TOLERANCE || (site)->place == KS_PLACE_OPERATIONS)

/* ks-planner.c. Reporting is always FALSE, so that a failed check can end in one statement. */
gboolean ks_plan_field_report(const KsPlanField *site, KsSeverity severity, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Calls `resolve` the first time and remembers its answer; reports a field that needs itself. */
gboolean ks_plan_field_resolve(const KsPlanField *site,
                               gboolean (*resolve)(const KsPlanField *site));
void ks_planner_forget_round(KsPlanner *planner); /* the answers that followed "round" */
gboolean ks_text_is_blank(const char *text);

/* ks-names.c. Each returns how many values there were, or 0 after reporting. */
guint ks_plan_field_evaluate(const KsPlanField *site, const char *text, double *values,
                             guint capacity);
guint ks_plan_field_evaluate_sizes(const KsPlanField *site, const char *text, gsize *sizes,
                                   guint capacity);
gboolean ks_planner_get_parameter(KsPlanner *planner, const char *name, double *value);

/* ks-plan-text.c. A field's name in a message: "Step 2: Global size". May be empty. */
char *ks_plan_dup_field_name(const KsPlan *plan, KsPlace place, guint step, const char *name);

/* ks-buffers.c */
gboolean ks_planner_size_buffer(KsPlanner *planner, KsPlanBuffer *buffer);
void ks_planner_resolve_contents(KsPlanner *planner, KsPlanBuffer *buffer);

/* ks-images.c. `data` is the image's file, or NULL. */
gboolean ks_plan_field_choose_format(const KsPlanField *site, KsPlanBuffer *image,
                                     const KsArray *data);

/* ks-args.c */
gboolean ks_planner_resolve_arg(KsPlanner *planner, guint step, const char *name);
KsPlanArg *ks_plan_step_find_arg(const KsPlanStep *step, const char *name);

/* ks-guess.c. The first two are NULL if they follow a buffer whose size isn't known. `blind`
 * says that there was nothing to go by. */
char *ks_guess_value(const KsPlanField *site, const KsParam *param, gboolean *blind);
char *ks_guess_global(const KsPlanField *site);
KsMeaning ks_guess_meaning(const char *spelling);

/* With no data to follow, the lead follows the sizes that the user did give. */
char *ks_guess_lead_shape(const KsPlanField *site);

/* The shape that the kernel's indices need, or NULL if they don't tell. */
char *ks_guess_indexed_shape(const KsPlanField *site, const KsPlanBuffer *buffer);

/* ks-rounds.c. The second comes last, when the first round is known. */
gboolean ks_planner_resolve_repeat(KsPlanner *planner);
void ks_planner_resolve_rounds(KsPlanner *planner);

/* ks-swaps.c */
void ks_planner_resolve_swaps(KsPlanner *planner);

/* ks-workload.c. Needs the sizes and the rounds. */
void ks_planner_resolve_workload(KsPlanner *planner);

/* ks-work-sizes.c */
gboolean ks_planner_resolve_global(KsPlanner *planner, guint step);
gboolean ks_planner_resolve_local(KsPlanner *planner, guint step);
void ks_planner_check_work(KsPlanner *planner, guint index);

/* ks-range.c */
gboolean ks_planner_resolve_range(KsPlanner *planner, KsPlanBuffer *buffer);
gboolean ks_planner_get_limit(const KsPlanField *site, KsPlanBuffer *buffer, gboolean highest,
                              double *value);
