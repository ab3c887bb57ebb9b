/* What a data format provides, and what it is given. A new one is a file that defines a KsFormat,
 * and a row in ks-formats.c; if it writes, also a row in core's ks-data.c.
 *
 * Errors are whole sentences about "the file": the parent process puts its name in front. */
#pragma once

#include "array/ks-array.h"

typedef struct {
  const char *path;    /* for libraries that open the file themselves */
  const guint8 *bytes; /* the whole file, mapped; never empty. NULL for a folder */
  gsize size;
  const json_t *options;
  json_t *notes;
  double last_report;
  GPtrArray *files;       /* for a folder, its paths from ks_folder_list(); never empty */
  const guint8 *mapping;  /* where ks_data_source_map() put the file at `path` */
  gboolean is_slice;      /* one picture of a stack, which reports no progress and offers nothing */
  gboolean may_show_text; /* set by the reader; see KsData */
} KsDataSource;

/* A writer streams into `file`. Its caller flushes, and reports a failed write. */
typedef struct {
  FILE *file;
  const json_t *options;
} KsSink;

typedef struct {
  const char *key;
  const char *extensions; /* lower case, with spaces between: ".csv .tsv" */
  const char *options;    /* the names that `read` takes, likewise; or NULL */

  /* Whether the content proves the format, whatever the file is called. May be NULL. */
  gboolean (*recognize)(const KsDataSource *source);
  KsArray *(*read)(KsDataSource *source, GError **error);
  gboolean (*write)(KsArray *array, KsSink *sink, GError **error);

  /* For a format that reads folders. The one with most files in a folder gets it, with all its
   * files, and passes over those of other kinds. */
  gboolean (*is_slice)(const KsDataSource *file);
  KsArray *(*read_folder)(KsDataSource *folder, GError **error);
} KsFormat;

extern const KsFormat ks_format_dicom, ks_format_jpeg, ks_format_nifti, ks_format_npz,
    ks_format_tiff;
extern const KsFormat ks_format_npy, ks_format_png, ks_format_raw, ks_format_table;

/* NULL if the option was not given. */
const char *ks_data_source_get_option(const KsDataSource *source, const char *name);

/* Lists the values that an option can take for this file, with a label for each. The list reaches
 * the user whether or not the reading succeeds. If one must be picked, fail with KS_ERROR_USAGE. */
void ks_data_source_offer(KsDataSource *source, const char *option, const char *const *values,
                          const char *const *labels, gboolean several);

/* Maps a file, such as one of a folder's, and sets the path, bytes and size of `source`. They last
 * as long as the result. Any thread may call it. */
GMappedFile *ks_data_source_map(KsDataSource *source, const char *path, GError **error);

/* Tells the user something about how the file was read. Notes are copied into results, so they
 * never quote its content, nor the name of a file or folder, which is often a patient's. */
void ks_data_source_note(KsDataSource *source, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Cheap enough to call for every row of a picture. */
void ks_data_source_report(KsDataSource *source, double fraction);

gboolean ks_data_source_has_bytes(const KsDataSource *source, gsize offset, const char *bytes,
                                  gsize length);

/* Whether the name ends in one of `extensions`, in any letter case. */
gboolean ks_data_source_has_extension(const KsDataSource *source, const char *extensions);

/* Whether the file starts like text. */
gboolean ks_data_source_is_text(const KsDataSource *source);

/* Copies packed values that start at `offset` into a new array, after that same check. */
KsArray *ks_data_source_read_packed(KsDataSource *source, gsize offset, KsDtype dtype,
                                    const KsShape *shape, int byte_order, GError **error);

/* Reverses each `item_size` bytes of `size`. */
void ks_swap_bytes(gpointer data, gsize size, gsize item_size);

/* Copies `count` values of 1, 2, 4 or 8 bytes. The steps count values. */
void ks_copy_strided(guint8 *to, gsize to_step, const guint8 *from, gsize from_step, gsize count,
                     gsize item_size);

gboolean ks_sink_write(KsSink *sink, gconstpointer bytes, gsize size, GError **error);

/* Writes the values as they lie in memory. */
gboolean ks_sink_write_packed(KsSink *sink, const KsArray *array, GError **error);

/* Explains errno after a failed write, and is FALSE. */
gboolean ks_sink_fail(GError **error);
