/* An experiment with every guess made and every size worked out and checked. Making one is quick
 * and touches no file or device, so the form makes a new one after each edit. It always succeeds:
 * what is wrong is listed in `problems`, and the rest is filled in as far as it can be. */
#pragma once

#include "model/device/ks-device.h"
#include "model/experiment/ks-sampler.h"
#include "model/program/ks-program.h"
#include "model/result/ks-workload.h"
#include "plan/ks-inputs.h"

/* Where in the form a problem belongs. */
typedef enum {
  KS_PLACE_EXPERIMENT, /* nowhere in particular */
  KS_PLACE_BUFFER,     /* `name` is the buffer's */
  KS_PLACE_PARAMETER,  /* `name` is the parameter's */
  KS_PLACE_KERNEL,     /* of `step` */
  KS_PLACE_ARG,        /* `name` is the argument's, in `step` */
  KS_PLACE_GLOBAL,     /* of `step` */
  KS_PLACE_LOCAL,      /* of `step` */
  KS_PLACE_SWAP,       /* `name` is the buffer's */
  KS_PLACE_OPERATIONS,
  KS_PLACE_REPEAT,
  KS_PLACE_TOLERANCE,
} KsPlace;

typedef struct {
  KsSeverity severity; /* an error stops the run */
  KsPlace place;
  guint step;
  char *name; /* "" where the place needs none */
  char *text;
  /* A question has the option that answers it, such as "arg" or "convert", and some answers to
   * offer. As a warning it lets the run go on, with no verdict. Otherwise both are NULL. */
  const char *option;
  GStrv offers;
} KsProblem;

#define ks_problem_withholds_verdict(problem)                                                      \
  ((problem)->option != NULL && (problem)->severity == KS_SEVERITY_WARNING)

typedef enum {
  KS_CONVERT_PLAINLY,
  KS_CONVERT_CLIP,
  KS_CONVERT_ROUND,
  KS_CONVERT_RESCALE,
  KS_CONVERT_MASK,
} KsConversion;

typedef struct KsPlanBuffer {
  char *name;
  const KsParam *param; /* the first that it is bound to, which gives its type */
  guint first_step;     /* of that parameter */
  KsFill fill;          /* never KS_FILL_AUTO */
  KsRole role;          /* as set; KS_ROLE_AUTO is settled by the run */
  KsRole likely_role;   /* what to show meanwhile */
  gboolean read_only;   /* no step writes to it */
  gboolean sized;       /* FALSE while its file is being read, or after an error */
  KsDtype dtype;
  guint lanes;         /* a struct is a row of a table, with a lane for each of its numbers */
  gsize element;       /* bytes on the device */
  char format[8];      /* of an image's pixels: "uchar4"; otherwise "" */
  gboolean normalized; /* the kernel sees an image's integers as fractions */
  guint channels;      /* 3 or 4 scalars a pixel where colours are packed; otherwise 1 */
  KsShape shape;       /* of its values, a vector's lanes included */
  KsShape extent;      /* of its elements or packed pixels: 1,024 floats are 256 float4 */
  KsShape slice;       /* the part of `extent` that one launch gets */
  gsize slices;        /* the plan's; or 1 if it serves them all */
  gsize stride;        /* bytes from slice to slice on the device */
  gsize bytes;         /* there. The last slice has no padding, so that its end is guarded */
  gboolean is_unset;   /* it is zeros only because nothing was chosen */
  gboolean as_colour;  /* the file's last axis is colour, whether or not it says so */
  KsConversion conversion;
  const KsArray *turned_like; /* the lead's data, if its own is reoriented; otherwise NULL */
  char *shape_guess;          /* what an empty shape stands for: "width, height" */
  char *summary;              /* "640 × 480 float, 1.2 MiB" */
  KsData *data;               /* its file, decoded; otherwise NULL */
  GError *failure;            /* why its file could not be read, with any choices; otherwise NULL */
  KsData *reference;          /* the expected output, if the user gave one */
  const KsArray *reference_turned_like; /* as `turned_like` */
  KsAxisKind projects;                  /* the lead's axis that it has collapsed, if any */
  double low, high;
  double *values; /* for KS_FILL_VALUES */
  guint n_values;
  guint32 seed;
  /* Between rounds, not after the last, it gets that buffer's memory. They form rings. Or NULL. */
  struct KsPlanBuffer *takes;
} KsPlanBuffer;

typedef struct {
  const KsParam *param;
  KsPlanBuffer *buffer; /* for a buffer or an image */
  char *guess;          /* what empty text stands for: "width" */
  char *shown;          /* what the text or the guess came to: "640"; "" after an error */
  gboolean is_open;     /* the guess only stands in for what is unknown */
  GBytes *value;        /* for a value */
  gsize local_bytes;    /* for a __local pointer */
  KsSampler sampler;
  /* If it follows `round`, its value in each, end to end; a guint64 of bytes if it is __local. */
  GByteArray *by_round;
  GPtrArray *members; /* KsPlanArg, for a struct passed by value */
} KsPlanArg;

typedef struct {
  const KsKernel *kernel; /* NULL if the source has none of that name */
  GPtrArray *args;        /* KsPlanArg, one for each of its parameters */
  guint n_axes;
  gsize global[3], local[3];        /* local is zeros where the driver chooses */
  char *global_guess, *local_guess; /* what empty text stands for; "" for the driver's choice */
  char *global_shown, *local_shown; /* "640 × 480"; "" after an error */
  KsWhen when;
  GByteArray *by_round; /* if a work size follows `round`: global[3] and local[3] for each */
} KsPlanStep;

typedef struct {
  double low, high; /* equal if it has no range */
  double step;      /* 0 for any value */
  char unit[48];    /* in the user's language; may be empty */
} KsSlider;

typedef struct {
  KsProgram *program;
  GPtrArray *buffers;     /* KsPlanBuffer, in order of first use */
  KsPlanBuffer *lead;     /* the one that guesses follow; NULL if there are none */
  GPtrArray *steps;       /* KsPlanStep, one for each of the experiment's */
  GPtrArray *problems;    /* KsProblem */
  GHashTable *parameters; /* name to doubles along x, y and z, if it could be worked out */
  GHashTable *sliders;    /* name to KsSlider, for those with a range or a unit */
  gboolean waiting;       /* for a file that `inputs` has not read yet */
  gboolean has_bad_file;
  double voxels_per_mm[3]; /* of the lead, if a macro depends on that; otherwise zeros */
  KsShape stack;           /* the axes that the kernels do not know */
  gsize slices;            /* along them all; each step is launched once for each */
  gboolean slices_are_volumes;
  guint repeat;
  double tolerance;
  KsWorkload workload;
  gsize planes, reach; /* along the lead's slowest axis; zeros if it cannot be cut into slabs */
} KsPlan;

/* The plan for `thickness` of the planes of `whole`, with the same parameters. Its buffers are not
 * to be filled. NULL if they do not all shrink in step, or it has errors. */
KsPlan *ks_plan_new_slab(const KsPlan *whole, gsize thickness, const KsExperiment *experiment,
                         KsInputs *inputs, const KsDevice *device);

/* `program` must have been built. The plan keeps what it needs of all four. */
KsPlan *ks_plan_new(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
                    const KsDevice *device);
void ks_plan_free(KsPlan *plan);

/* Gives the experiment's macros the data's spacing. TRUE if they need that and had another: the
 * plan is then refused, and the experiment must be built and planned again. */
gboolean ks_plan_give_spacing(const KsPlan *plan, KsExperiment *experiment);

KsPlanBuffer *ks_plan_find_buffer(const KsPlan *plan, const char *name);

/* What each of its groups needs. */
guint64 ks_plan_step_count_local_bytes(const KsPlanStep *step);

/* What a step's two sizes are called. */
const char *ks_language_name_global(KsLanguage language);
const char *ks_language_name_local(KsLanguage language);

/* "Step 2: Global size". May be empty. */
char *ks_plan_dup_field_name(const KsPlan *plan, KsPlace place, guint step, const char *name);

/* "Global size: ...": the problem with its place in front, for use away from the form. */
char *ks_problem_to_string(const KsProblem *problem, const KsPlan *plan);

/* Ends each question with the options that answer it on the command line. `link` is the plan's
 * place in a chain, or 0. */
void ks_plan_name_options(KsPlan *plan, guint link);

/* A line for each buffer, value and work size, with what it came to and any guess behind that. */
GStrv ks_plan_describe(const KsPlan *plan, const KsExperiment *experiment);

/* TRUE if it can run; otherwise KS_ERROR_FILE or KS_ERROR_PLAN, listing the errors. Where a file
 * needs a choice, it is KS_ERROR_USAGE with that file's choices and its buffer's name. */
gboolean ks_plan_check(const KsPlan *plan, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsPlan, ks_plan_free)

/* The text of the problem that says a colour picture is taken as grey. */
const char *ks_plan_get_grey_note(void);
