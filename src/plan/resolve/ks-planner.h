/* An experiment with every guess made and every size worked out and checked. Making one is quick
 * and touches no file or device, so the form makes a new one after each edit. It always succeeds:
 * what is wrong is listed in `problems`, and the rest is filled in as far as it can be. */
#pragma once

#include "model/device/ks-device.h"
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
  gboolean is_forecast; /* of something that the run then reports exactly */
} KsProblem;

typedef struct KsPlanBuffer {
  char *name;
  const KsParam *param; /* the first that it is bound to, which gives its type */
  KsFill fill;          /* never KS_FILL_AUTO */
  KsRole role;          /* as set; KS_ROLE_AUTO is settled by the run */
  KsRole likely_role;   /* what to show meanwhile */
  gboolean read_only;   /* every parameter that it is bound to says so */
  gboolean sized;       /* FALSE while its file is being read, or after an error */
  KsDtype dtype;
  guint lanes;         /* a struct is a row of a table, with a lane for each of its numbers */
  gsize element;       /* bytes on the device */
  char format[8];      /* of an image's pixels: "uchar4"; otherwise "" */
  gboolean normalized; /* the kernel sees an image's integers as fractions */
  guint channels;      /* 3 or 4 scalars a pixel where colours are packed; otherwise 1 */
  KsShape shape;       /* of its values, a vector's lanes included */
  KsShape extent;      /* of its elements or packed pixels: 1,024 floats are 256 float4 */
  gsize bytes;
  char *shape_guess; /* what an empty shape stands for: "width, height" */
  char *summary;     /* "640 × 480 float, 1.2 MiB" */
  KsData *data;      /* its file, decoded; otherwise NULL */
  GError *failure;   /* why its file could not be read, with any choices; otherwise NULL */
  KsData *reference; /* the expected output, if the user gave one */
  double low, high;
  guint32 seed;
  /* Between rounds, not after the last, it gets that buffer's memory. They form rings. Or NULL. */
  struct KsPlanBuffer *takes;
} KsPlanBuffer;

typedef struct {
  const KsParam *param;
  KsPlanBuffer *buffer; /* for a buffer or an image */
  char *guess;          /* what empty text stands for: "width" */
  char *shown;          /* what the text or the guess came to: "640"; "" after an error */
  GBytes *value;        /* for a value */
  gsize local_bytes;    /* for a __local pointer */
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
  KsProgram *program;
  GPtrArray *buffers;     /* KsPlanBuffer, in order of first use */
  GPtrArray *steps;       /* KsPlanStep, one for each of the experiment's */
  GPtrArray *problems;    /* KsProblem */
  GHashTable *parameters; /* name to double, for those that could be worked out */
  gboolean waiting;       /* for a file that `inputs` has not read yet */
  gboolean has_bad_file;
  guint repeat;
  double tolerance;
  KsWorkload workload;
} KsPlan;

/* `program` must have been built. The plan keeps what it needs of all four. */
KsPlan *ks_plan_new(const KsExperiment *experiment, KsProgram *program, KsInputs *inputs,
                    const KsDevice *device);
void ks_plan_free(KsPlan *plan);

KsPlanBuffer *ks_plan_find_buffer(const KsPlan *plan, const char *name);

/* "Global size: ...": the problem with its place in front, for use away from the form. */
char *ks_problem_to_string(const KsProblem *problem, const KsPlan *plan);

/* A line for each buffer, value and work size, with what it came to and any guess behind that. */
GStrv ks_plan_describe(const KsPlan *plan, const KsExperiment *experiment);

/* TRUE if it can run; otherwise KS_ERROR_FILE or KS_ERROR_PLAN, listing the errors. Where a file
 * needs a choice, it is KS_ERROR_USAGE with that file's choices and its buffer's name. */
gboolean ks_plan_check(const KsPlan *plan, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsPlan, ks_plan_free)
