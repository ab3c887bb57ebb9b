/* What the user asked for: source, buffers and steps. Sizes and values are kept as the text that
 * was typed. Empty text means "guess", and ks-plan.h says what each guess came to. No string
 * is NULL unless its comment says so; change them with ks_set_string(). */
#pragma once

#include "model/device/ks-device.h"

#define KS_EXPERIMENT_VERSION 2
#define KS_EXPERIMENT_SUFFIX ".ksexp"
#define KS_DEFAULT_TIMEOUT 30.0

typedef enum {
  KS_FILL_AUTO, /* nothing chosen: zeros, with no verdict if the kernel needs its contents */
  KS_FILL_FILE,
  KS_FILL_ZEROS,
  KS_FILL_RANDOM,
  KS_FILL_CONSTANT,
  KS_FILL_RAMP,
  KS_FILL_PHANTOM,  /* a head, as a picture or a volume */
  KS_FILL_SINOGRAM, /* that head as a CT scanner sees it: a row for each angle */
  KS_FILL_VALUES,   /* a list, in `low`, which also gives the size */
  KS_N_FILLS,
} KsFill;

typedef enum {
  KS_ROLE_AUTO,   /* learnt by comparing the buffer before and after a run */
  KS_ROLE_INPUT,  /* uploaded */
  KS_ROLE_OUTPUT, /* downloaded and compared */
  KS_ROLE_BOTH,
  KS_ROLE_SCRATCH, /* stays on the device */
  KS_N_ROLES,
} KsRole;

/* What a buffer of scalars holds for each pixel. */
typedef enum {
  KS_PIXELS_AUTO, /* grey for a file; a buffer whose size is guessed follows the first input */
  KS_PIXELS_GREY,
  KS_PIXELS_RGB,
  KS_PIXELS_RGBA,
  KS_N_PIXELS,
} KsPixels;

/* When a step runs. */
typedef enum {
  KS_WHEN_EACH_ROUND,
  KS_WHEN_BEFORE, /* once, before the first round */
  KS_WHEN_AFTER,  /* once, after the last */
  KS_N_WHENS,
} KsWhen;

const char *ks_when_key(KsWhen when);
gboolean ks_when_parse(const char *key, KsWhen *when);
const char *ks_fill_key(KsFill fill);
const char *ks_role_key(KsRole role);
const char *ks_pixels_key(KsPixels pixels);
gboolean ks_fill_parse(const char *key, KsFill *fill);
gboolean ks_role_parse(const char *key, KsRole *role);
gboolean ks_pixels_parse(const char *key, KsPixels *pixels);

typedef struct {
  char *name;
  KsFill fill;
  KsRole role;
  KsPixels pixels;
  char *path;          /* absolute, for KS_FILL_FILE */
  GHashTable *options; /* text to text, for ks_data_load() */
  char *shape;         /* in elements, fastest axis first: "n", "width, height", "640x480" */
  char *low, *high;    /* the range of random values; a constant is `low`; a ramp starts at `low` */
  guint32 seed;        /* mixed with the name, so two buffers differ by default */
  char *format;        /* of an image's pixels: "uchar4", "float" */
  char
      *convert; /* "clip", "round" or "rescale" for what the type cannot hold, or "mask"; "" asks */
  char *
      grid; /* for data that lies otherwise than the first input: "reorient" or "ignore"; "" asks */
  char *projects;  /* the first input's axis that this output collapses: 0, 1 or 2; or "" */
  char *reference; /* absolute path of a file with the expected output, or "" */
  char *swap;      /* the buffer whose contents it starts the next round with, or "" */
} KsBuffer;

typedef struct {
  char *kernel; /* "" for the first in the source */
  /* Parameter name to text: a buffer's name (by default the parameter's own), an expression for a
   * value (a vector takes one, or one a lane), or a __local pointer's element count. */
  GHashTable *args;
  char *global, *local; /* "width, height" */
  KsWhen when;
} KsStep;

/* A named piece of text: a -D macro, or a parameter that expressions can use. */
typedef struct {
  char *name;
  char *value;
} KsSetting;

typedef struct KsExperiment {
  char *title, *description; /* of an example */
  char *native;              /* the example whose C version computes the same, or "" */
  char *source;              /* UTF-8 */
  char *saved_source;        /* as it was last read or written */
  char *source_path;         /* absolute, or NULL if never saved */
  char *build_options;
  char *prelude;              /* source that is put in front */
  GPtrArray *include_folders; /* absolute paths, searched after the source's own folder */
  GPtrArray *defines;         /* KsSetting */
  GPtrArray *parameters;      /* KsSetting */
  GPtrArray *ranges;      /* KsSetting: "low, high" or "low, high, step" of a parameter's slider */
  GPtrArray *units;       /* KsSetting: a parameter's, or the buffer whose unit it has */
  GPtrArray *tries;       /* KsSetting: "2, 4, 8" for a macro or parameter, for tuning */
  GPtrArray *cpu_setting; /* KsSetting: what the CPU baseline uses instead; see ks-variant.h */
  GPtrArray *buffers;     /* KsBuffer; those that no step uses are kept, and ignored */
  GPtrArray *steps;       /* KsStep; never empty */
  char *repeat;           /* rounds of all the steps; "" is 1 */
  char *operations;       /* floating-point operations in one round; "" is unknown */
  char *requirement;      /* what must hold of the data, as in "a.width == b.height"; or "" */
  char *reach;     /* how far from a voxel its value can come from, along x, y and z; or "" */
  char *tolerance; /* for floats, as a share of each value's size; "" is the default */
  double timeout;  /* seconds for one execution */

  /* KsExperiment, if this is a chain, which has nothing else but its scan; see ks-chain.h. */
  GPtrArray *links;

  /* Of the chosen device, for macros: its opponents must build the same source. Not saved. */
  guint64 group_limit, local_limit;
  /* Of the data, along x, y and z, for macros; 1 until a plan has measured it. Not saved. */
  double voxels_per_mm[3];
} KsExperiment;

/* One step, with everything guessed. */
KsExperiment *ks_experiment_new(void);

/* Gives its macros the limits of `device`; with NULL, as at first, they have none. */
void ks_experiment_aim(KsExperiment *experiment, const KsDevice *device);
KsExperiment *ks_experiment_copy(const KsExperiment *experiment);
void ks_experiment_free(KsExperiment *experiment);

/* "blur.cl", or a name for a source that was never saved. */
char *ks_experiment_dup_source_name(const KsExperiment *experiment);

/* Of a chain, CUDA if any link is in that. */
KsLanguage ks_experiment_get_language(const KsExperiment *experiment);

/* Part 0 is the experiment itself, and any links follow. NULL past the last. */
KsExperiment *ks_experiment_get_part(const KsExperiment *experiment, guint index);

/* Runs the statement after it with `part` set to each, and `part_index` to its number. */
#define ks_each_part(part, experiment)                                                             \
  for (guint part##_index = 0; ks_experiment_get_part(experiment, part##_index) != NULL;           \
       part##_index++)                                                                             \
    for (KsExperiment *part = ks_experiment_get_part(experiment, part##_index); part != NULL;      \
         part = NULL)

/* The first returns NULL for an unknown name; the second adds a buffer with the defaults. */
KsBuffer *ks_experiment_find_buffer(const KsExperiment *experiment, const char *name);
KsBuffer *ks_experiment_ensure_buffer(KsExperiment *experiment, const char *name);
void ks_buffer_copy_settings(KsBuffer *to, const KsBuffer *from); /* all but its name */
KsStep *ks_experiment_add_step(KsExperiment *experiment);

/* "" if it is left to the guess; setting "" goes back to that. */
const char *ks_step_get_arg(const KsStep *step, const char *name);
void ks_step_set_arg(KsStep *step, const char *name, const char *text);

GPtrArray *ks_settings_new(void);

/* Sets each of `from` in `to`. */
void ks_settings_merge(GPtrArray *to, GPtrArray *from);
KsSetting *ks_settings_find(GPtrArray *settings, const char *name);
void ks_settings_set(GPtrArray *settings, const char *name, const char *value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsExperiment, ks_experiment_free)
