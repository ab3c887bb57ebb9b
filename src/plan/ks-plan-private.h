/* Private to plan/, whose guess/ and resolve/ call one another. Sizes and values refer to one
 * another in any order, so each is worked out on first use. A resolver reports its own problem;
 * whatever depends on it then fails without a word, so that one mistake gives one message. */
#pragma once

#include "array/ks-levels.h"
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
  gboolean saw_length;  /* a length in millimetres, which may differ from axis to axis */
  const KsPlan *whole;  /* if this plan is for a slab of that one's data; otherwise NULL */
  gsize thickness;      /* of the slab */
} KsPlanner;

/* For a planner with its experiment, inputs and device, and any slab. */
KsPlan *ks_planner_run(KsPlanner planner, KsProgram *program);

/* A field of the form. Expressions in it see the arguments of `step`. */
typedef struct {
  KsPlanner *planner;
  KsPlace place;
  guint step;
  const char *name;
  KsAxisKind along; /* the axis that its lengths are measured along, if it has one */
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

/* The same for a question: see KsProblem. `option` is static. */
gboolean ks_plan_field_ask(const KsPlanField *site, KsSeverity severity, const char *option,
                           const char *const *offers, const char *format, ...) G_GNUC_PRINTF(5, 6);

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

/* ks-lengths.c. The first gives the voxels in 1 mm, mm² or mm³, by `power`. The second picks the
 * field's own from what `name` comes to along x, y and z. */
gboolean ks_plan_field_count_voxels(const KsPlanField *site, guint power, double *value);

/* Macros are built before the data is read, and may have had another spacing. */
void ks_planner_check_macro_lengths(KsPlanner *planner);
gboolean ks_plan_field_pick_length(const KsPlanField *site, const char *name, const double *lengths,
                                   double *value);

/* ks-buffers.c */
gboolean ks_planner_size_buffer(KsPlanner *planner, KsPlanBuffer *buffer);
void ks_planner_resolve_contents(KsPlanner *planner, KsPlanBuffer *buffer);

/* ks-images.c. `data` is the image's file, or NULL. */
gboolean ks_plan_field_choose_format(const KsPlanField *site, KsPlanBuffer *image,
                                     const KsArray *data);

/* ks-colour.c. The first is for a buffer with a file. */
void ks_plan_field_choose_colour(const KsPlanField *site, KsPlanBuffer *buffer, KsPixels pixels);
/* Whether a value of `input` can reach another place in a row. */
gboolean ks_kernel_mixes_columns(const KsKernel *kernel, const KsParam *input);

/* ks-args.c */
gboolean ks_planner_resolve_arg(KsPlanner *planner, guint step, const char *name);
KsPlanArg *ks_plan_step_find_arg(const KsPlanStep *step, const char *name);

/* ks-meanings.c */
KsMeaning ks_guess_meaning(const char *spelling);
KsMeaning ks_param_get_meaning(const KsParam *param);
gboolean ks_param_is_integer(const KsParam *param);
GStrv ks_guess_likely_values(const KsPlanField *site, const KsParam *param);
char *ks_guess_stand_in(const KsPlanField *site, const KsParam *param);
gboolean
ks_name_counts_series(const char *name); /* voxels or time points, and not a picture's side */
gboolean ks_name_is_stride(const char *name);

/* ks-data-axes.c. Guesses are expressions, and need the buffer's size. */
char *ks_guess_axes_of_side(const KsPlanField *site, const KsPlanArg *arg,
                            guint wanted); /* or NULL */
guint ks_param_count_axes(const KsParam *param);
/* Whether its two sides are not a picture's, so that they could part more axes anywhere. */
gboolean ks_plan_field_lacks_axes(const KsPlanField *site, const KsParam *param);
char *ks_guess_likely_axes(const KsPlanArg *arg, guint side);
/* As in in[(y * width + x) * channels + c], for data of `n_axes` with the channels. */
gboolean ks_param_loops_over_channels(const KsParam *param, guint n_axes);
/* Whether its fastest axis is the pairs of in[2 * i + 1]. */
gboolean ks_shape_holds_packs(const KsShape *shape, const KsPlanBuffer *buffer,
                              const KsParam *param);
gboolean ks_shape_has_rows_of(const KsShape *shape, double row); /* one or more whole axes */
/* Gives a flat `extent` the lead's axes that its id runs along. */
void ks_plan_buffer_unfold(const KsPlanBuffer *lead, const KsParam *param, KsShape *extent);

/* ks-data-sides.c. Each guess is NULL if the data does not tell, or its size is not known yet.
 * `is_open` is set where one only stands in for what is unknown. */
char *ks_guess_data_side(const KsPlanField *site, const KsPlanArg *arg, guint side);
char *ks_guess_data_along(const KsPlanField *site, guint axis, gboolean of_outputs);
char *ks_guess_lead_side(const KsPlanField *site, KsMeaning meaning, gboolean *is_open);
char *ks_guess_adapt(const KsPlanField *site, const char *fact); /* names buffers, not parameters */
/* Whether the data's rows mean nothing to it, as where each work-item takes the next 32 values. */
gboolean ks_plan_arg_is_flat(const KsPlanArg *arg);
/* Whether its data has more axes than its two sides, which do not say where they part. */
gboolean ks_plan_arg_joins_axes(const KsPlanField *site, const KsPlanArg *arg);
/* What `name` is if a side such as 2 * radius + 1 comes to `size`; NULL unless it is that simple.
 */
char *ks_guess_solve(const char *side, const char *name, const char *size);
KsPlanBuffer *ks_plan_field_find_lead(const KsPlanField *site);
gboolean ks_plan_field_is_given(const KsPlanField *site, const char *name);
/* Whether its size does not follow from this step. */
gboolean ks_plan_field_knows_size(const KsPlanField *site, const KsPlanBuffer *buffer);
gboolean ks_text_mentions(const char *text, const char *name);
gboolean ks_text_follows_work(const char *text);
guint ks_text_read_numbers(const char *text, double *values,
                           guint capacity); /* 0 if it has names */

/* ks-guess-values.c. The second is an integer argument's name, or NULL; with `given`, only one
 * that is not left to a guess. */
char *ks_guess_value(const KsPlanField *site, const KsParam *param, gboolean *is_open);
/* Whether it only says which volume or picture of a series to work on. */
gboolean ks_kernel_picks_by(const KsKernel *kernel, const char *name);
const char *ks_plan_field_find_size_arg(const KsPlanField *site, KsMeaning meaning, gboolean given);

/* ks-guess-sizes.c. With no data to follow, the lead follows the sizes that the user did give. */
char *ks_guess_global(const KsPlanField *site, gboolean *is_open);
char *ks_guess_image_shape(const KsPlanField *site, const KsPlanBuffer *image);
char *ks_guess_lead_shape(const KsPlanField *site);
char *ks_guess_indexed_shape(const KsPlanField *site, const KsPlanBuffer *buffer);
gboolean ks_params_are_indexed_alike(const KsParam *a, const KsParam *b);

/* ks-inputs-needed.c */
void ks_planner_choose_lead(KsPlanner *planner);
void ks_planner_settle_fills(KsPlanner *planner);

/* ks-slices.c. The second needs the buffer's extent, and gives it its slices and its bytes. */
guint ks_planner_count_axes(KsPlanner *planner);
gboolean ks_plan_field_slice(const KsPlanField *site, KsPlanBuffer *buffer);

/* ks-conversion.c, ks-grids.c and ks-fit.c. The first three are for a buffer with a file or a
 * reference, and take the user's choice. */
gboolean ks_plan_field_choose_conversion(const KsPlanField *site, KsPlanBuffer *buffer,
                                         const char *choice);
gboolean ks_plan_field_match_grid(const KsPlanField *site, KsPlanBuffer *buffer,
                                  const char *choice);
gboolean ks_plan_field_match_reference(const KsPlanField *site, KsPlanBuffer *buffer,
                                       const char *choice);
/* Whether none of a step's sizes was typed, so that they follow the data. */
gboolean ks_planner_guessed_work(KsPlanner *planner, guint index);
void ks_planner_check_fit(KsPlanner *planner, guint index);
void ks_planner_check_requirement(KsPlanner *planner);

/* ks-slab.c */
void ks_planner_resolve_reach(KsPlanner *planner);
void ks_planner_cut_to_slab(const KsPlanner *planner, KsPlanBuffer *buffer);
gboolean ks_shapes_clash(const KsShape *a, const KsShape *b);
gboolean ks_kernel_is_sized_by(const KsKernel *kernel, const char *name);

/* ks-rounds.c. The second comes last, when the first round is known. */
gboolean ks_planner_resolve_repeat(KsPlanner *planner);
void ks_planner_resolve_rounds(KsPlanner *planner);

/* ks-sliders.c. Comes last. */
void ks_planner_resolve_sliders(KsPlanner *planner);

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
gboolean ks_planner_get_level(const KsPlanField *site, KsPlanBuffer *buffer, KsLevel level,
                              double *value);

/* ks-listed-values.c. Sets the buffer's `values` and their range. */
gboolean ks_plan_field_read_list(const KsPlanField *site, KsPlanBuffer *buffer,
                                 const KsBuffer *request);

/* ks-args.c. Reports a number that the type cannot hold. */
gboolean ks_plan_field_check_fits(const KsPlanField *site, KsDtype dtype, double value);

/* ks-work-sizes.c */
char *ks_sizes_format(const gsize *sizes, guint count, const char *separator);
void ks_plan_field_guess_square_group(const KsPlanField *site, gsize local[3]);

/* ks-blocks.c. Whether it is a CUDA step whose block does not wait for its number of threads. */
gboolean ks_plan_field_has_set_block(const KsPlanField *site);

/* The lead's side that has a block for each step along it, or -1. */
int ks_plan_field_find_block_side(const KsPlanField *site, guint axis);

/* Sets the step's local size, and returns its number of axes, or 0 after an error. */
guint ks_plan_field_guess_block(const KsPlanField *site);
void ks_plan_field_check_blocks(const KsPlanField *grid, const KsPlanField *block);
