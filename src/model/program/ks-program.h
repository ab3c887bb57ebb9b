/* What building a source on a device told us: its kernels, or the compiler's complaints. */
#pragma once

#include "array/ks-dtype.h"
#include "base/ks-json.h"
#include "model/program/ks-language.h"

/* "note", "warning" or "error", for JSON. */
const char *ks_severity_key(KsSeverity severity);

/* The file of a worker's message about the text that it was given to build. */
#define KS_GIVEN_TEXT "<source>"

typedef struct {
  KsSeverity severity;
  char *file;         /* as the source names it: "blur.cl"; "" if the message has no place */
  guint line, column; /* from 1; 0 if unknown */
  char *text;
  guint n_lines; /* of what was left out; otherwise 0 */
} KsMessage;

/* A number or a vector, as the device lays it out; or a struct of them. */
typedef struct {
  char *name; /* of a struct's field, such as "pos" or "box.min.2"; otherwise "" */
  KsDtype dtype;
  guint lanes; /* 1 for a scalar; in OpenCL a 3-vector takes the room of 4 */
  gsize offset;
  gboolean is_idle; /* of a struct passed by value: the kernel is known never to look at it */
} KsField;

#define KS_MAX_FIELDS 16384 /* of one struct */

typedef enum {
  KS_PARAM_VALUE,  /* passed by value */
  KS_PARAM_BUFFER, /* a __global or __constant pointer */
  KS_PARAM_LOCAL,
  KS_PARAM_IMAGE,
  KS_PARAM_SAMPLER,
  KS_PARAM_UNSUPPORTED,
} KsParamKind;

#define KS_MAX_SIDES 6

/* What a sampler is used with. Any mixture is unknown too. */
typedef enum {
  KS_COORDINATES_PIXELS = 1,
  KS_COORDINATES_NORMALIZED = 2,
  KS_COORDINATES_UNKNOWN = 3,
} KsCoordinates;

/* Where a CUDA kernel gets something. One of its own parameters may be several of ours, as a struct
 * that holds pointers is, and a variable outside it is one of ours too. A sampler goes with the
 * texture before it. */
typedef struct {
  guint index;        /* of the kernel's own parameter, if there is no symbol */
  char *symbol;       /* the compiler's name for a __constant__, __device__ or extern __shared__
                         variable; or "" */
  gsize size, offset; /* of that parameter or variable, and of our part in it */
  char *shape; /* where the variable itself is the buffer: its elements, as "3, 3"; otherwise "" */
  gboolean is_texture; /* an image, or a buffer that is read with tex1Dfetch() */
} KsSlot;

typedef struct {
  char *name;
  char *type_name; /* as written, without qualifiers or "*": "float4", "real", "image2d_t";
                      of a texture, how it is read: "tex2D<float>" */
  KsLanguage language;
  KsSlot slot;   /* in CUDA */
  char *initial; /* the values or the sampler that the source gives it, as typed; or "" */
  KsParamKind kind;
  gboolean read_only, write_only; /* as declared */
  gboolean is_constant;           /* __constant */

  /* The value, or what the pointer points to. An image has a field for each kind of pixel that
   * the kernel may access: float, uint or int. */
  gsize size;
  GPtrArray *fields; /* KsField: one, unless it is a struct */
  gboolean is_struct;
  guint image_axes;

  /* Of a struct passed by value, outside the worker: a KsParam such as "box.min" for each number,
   * vector or array of them. Its fields count from its own `offset`. */
  GPtrArray *members;
  gsize offset;

  /* The rest is known only if its kernel has facts. */
  guint used_lanes; /* a bit for each; 0 if the kernel makes no use of it */
  gboolean is_loaded, is_stored;
  gboolean needs_contents; /* it does more with what it loads than add to it */
  gboolean reads_first;    /* it loads from it before any store, and uses no atomics on it */
  gboolean accumulates;    /* it may store to one element again and again */
  gboolean is_resampled;   /* it is read at an id times a float argument, or at a pace not known */
  gboolean
      is_coefficient; /* of a value that it uses: never for an index, a bound or a coordinate */
  guint coordinates;  /* of a sampler: KsCoordinates, or 0 if it is not used */
  gboolean makes_channels; /* of an image: it writes channels that it has not read */

  /* The shape that its indices give it, fastest first. */
  guint n_sides;             /* 0 if they are not understood */
  char *sides[KS_MAX_SIDES]; /* expressions, or "" */
  int ids[KS_MAX_SIDES];     /* the axis of the global id that runs along each, or -1 */
  guint pack;                /* elements for each step along the first: 3 for in[3 * i + 1] */
  guint paces[3];            /* the same for each side of an image */
  guint windows;             /* a bit for each side that is only the step of the next one's id */
  gboolean mixes_columns;    /* as in in[y * width + x + 1] */
  gboolean
      sides_are_sure; /* all indices agree. Of a __local pointer: one element an item will do */
  gboolean sides_are_exact; /* the indices reach the end of the last side */
  gboolean has_offset;      /* as in in[n + i], which reaches beyond them */
  gboolean is_picked;       /* an argument picks along the last side, which is then "t + 1" */
  guint ahead[3];  /* the most added to each id with no check; G_MAXINT if that is no number */
  gboolean spills; /* as in in[x + k] with no check: there must be fewer work-items than data */
} KsParam;

typedef struct {
  char *name;
  GPtrArray *params;       /* KsParam */
  gsize required_local[3]; /* reqd_work_group_size, or zeros */
  gsize max_group_size;
  guint64 local_memory, private_memory; /* bytes */

  KsLanguage language;
  char *symbol;          /* in CUDA, the compiler's name for it; otherwise "" */
  guint n_own_params;    /* and its parameters as declared, with the empty structs among them */
  gsize launch_block[3]; /* what the file's own host code launches it with, or zeros */
  char *launch_shared;   /* likewise the bytes of dynamic shared memory: an expression, or "" */

  gboolean has_facts;   /* Clang has read it, which tells the rest */
  guint n_axes;         /* the highest axis that it asks about: 1, 2 or 3 */
  gboolean uses_groups; /* local memory or group ids: the local size can change the answer */
  gboolean uses_ids, uses_global_size, uses_atomics, uses_warps;
  gboolean is_pointwise;     /* a work-item touches only its own element, in every buffer */
  char *bounds[3];           /* what each global id is checked against: an expression, or "" */
  char *margins[3];          /* how far each stays from the data's end, with no check; or all "" */
  char *compared;            /* a list of all that ids are compared with */
  gboolean checks_bounds[3]; /* at every access, so the global size may be rounded up */
  gsize tile[3];             /* the local size that its source counts on, or zeros */
  guint spanned;             /* a bit for each axis where that is the step from group to group */
} KsKernel;

/* A macro that the source expects from outside. */
typedef struct {
  char *name;
  char *fallback;     /* what the source defines it as otherwise, or "" */
  gboolean is_needed; /* the build failed for want of it; otherwise an #if tests it */
} KsMacroUse;

/* Reference counted and never changed. */
typedef struct {
  gboolean built;
  GPtrArray *kernels;   /* KsKernel, in source order; empty unless built */
  GPtrArray *messages;  /* KsMessage */
  GPtrArray *macros;    /* KsMacroUse */
  GStrv causes;         /* why it did not build, in plain words, where that is known */
  char *missing_header; /* an included file that was not found, as written; or NULL */
  GStrv headers;        /* the paths of the included files that were; NULL in a worker */
  char *log;            /* the compiler's own words */
  char *why_no_facts;   /* a clause, if Clang could not read all of it; otherwise NULL */

  KsLanguage language;
  GPtrArray *left_out;  /* KsMessage: CUDA's host code and headers, and why */
  GPtrArray *templates; /* char: template kernels, as "blur<typename T, int R>" */
  char *device_source;  /* the composed text without what was left out; "" in OpenCL */
} KsProgram;

KsProgram *ks_program_new(void);
KsProgram *ks_program_ref(KsProgram *program);
void ks_program_unref(KsProgram *program);

/* Each returns a new, empty item that its parent owns. */
KsKernel *ks_program_add_kernel(KsProgram *program, const char *name);
KsParam *ks_kernel_add_param(KsKernel *kernel, const char *name, const char *type_name);
KsField *ks_param_add_field(KsParam *param, const char *name, KsDtype dtype, guint lanes,
                            gsize offset);
KsParam *ks_param_add_member(KsParam *param, const char *name);
KsMessage *ks_program_add_left_out(KsProgram *program, const char *file, const char *text);
KsMacroUse *ks_program_add_macro(KsProgram *program, const char *name);
KsMessage *ks_program_add_message(KsProgram *program, KsSeverity severity, const char *file,
                                  const char *text);

/* "a, b, c", for a message. */
char *ks_program_list_kernels(const KsProgram *program);

/* An empty name finds the first kernel. In CUDA spaces do not count, and a namespace or a
 * template's arguments may be left off where that leaves one kernel. */
const KsKernel *ks_program_find_kernel(const KsProgram *program, const char *name);
const KsParam *ks_kernel_find_param(const KsKernel *kernel, const char *name);

/* KS_ERROR_USAGE that says which kernels there are, or that a template needs its arguments. */
gboolean ks_program_fail_kernel(const KsProgram *program, const char *name, GError **error);

/* Whether a work-item's id runs along one of its sides, as it does not for a table. */
gboolean ks_param_follows_ids(const KsParam *param);

/* As at (x + pad, y + pad), with no check and no known margin. A shift along one id alone is only
 * an offset. */
gboolean ks_kernel_stores_inset(const KsKernel *kernel);

/* The numbers in one value, over all its fields. */
guint ks_param_count_values(const KsParam *param);

/* "__global const float *", for people. */
char *ks_param_describe(const KsParam *param);

/* "blur.cl:12:5: error: ..." */
char *ks_message_to_string(const KsMessage *message);

/* TRUE if it built and holds a kernel or a template; otherwise KS_ERROR_BUILD, listing the errors.
 */
gboolean ks_program_check(const KsProgram *program, GError **error);

/* For the worker's reply and for `inspect --json`. */
json_t *ks_program_to_json(const KsProgram *program);
KsProgram *ks_program_from_json(const json_t *object);

/* One of its kernels, for a request that needs its signature. */
json_t *ks_kernel_to_json(const KsKernel *kernel);
KsKernel *ks_program_read_kernel(KsProgram *program, const json_t *object);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(KsProgram, ks_program_unref)
