/* Connects libtiff to a source or a sink, and collects its errors. */
#include "formats/ks-release.h"
#include "formats/tiff/ks-tiff.h"

#include <errno.h>

static tmsize_t
read_bytes(thandle_t handle, void *bytes, tmsize_t size)
{
  KsTiff *file = handle;

  if (file->sink != NULL)
    return (tmsize_t)fread(bytes, 1, size, file->sink->file);

  gsize start = MIN(file->position, file->source->size);
  gsize count = MIN((gsize)size, file->source->size - start);
  for (gsize done = 0; done < count; done += KS_SHARED_PIECE) {
    gsize piece = MIN(KS_SHARED_PIECE, count - done);

    memcpy((guint8 *)bytes + done, file->source->bytes + start + done, piece);
    ks_data_source_release(file->source, start + done, piece);
  }
  file->position += count;
  /* libtiff takes a link to the next page that is cut off for the end of the stack. */
  file->cut_off = file->cut_off || count < (gsize)size;
  return (tmsize_t)count;
}

static tmsize_t
write_bytes(thandle_t handle, void *bytes, tmsize_t size)
{
  KsTiff *file = handle;

  if (file->sink == NULL)
    return -1;
  if (fwrite(bytes, 1, size, file->sink->file) == (gsize)size && fflush(file->sink->file) == 0)
    return size;
  file->write_errno = errno;
  return -1;
}

static toff_t
seek(thandle_t handle, toff_t offset, int whence)
{
  KsTiff *file = handle;

  if (whence == SEEK_END && file->end != 0) {
    offset += file->end;
    whence = SEEK_SET;
  }
  if (file->sink != NULL)
    return fseeko(file->sink->file, (off_t)offset, whence) == 0 ? ftello(file->sink->file) : -1;
  file->position = offset + (whence == SEEK_CUR   ? file->position
                             : whence == SEEK_END ? file->source->size
                                                  : 0);
  return file->position;
}

static toff_t
get_size(thandle_t handle)
{
  KsTiff *file = handle;

  return file->sink != NULL ? seek(handle, 0, SEEK_END) : file->source->size;
}

static int
keep_open(thandle_t handle)
{
  return 0;
}

G_GNUC_PRINTF(4, 0)
static int
on_error(TIFF *tiff, void *data, const char *module, const char *format, va_list args)
{
  KsTiff *file = data;

  if (file->complaint == NULL) {
    g_autofree char *text = g_strdup_vprintf(format, args);

    file->complaint = g_utf8_make_valid(text, -1);
  }
  return TRUE;
}

/* Most warnings are about tags that change no value. These two mean that data is missing. */
G_GNUC_PRINTF(4, 0)
static int
on_warning(TIFF *tiff, void *data, const char *module, const char *format, va_list args)
{
  KsTiff *file = data;

  if (g_str_has_prefix(format, "IO error") || g_str_has_prefix(format, "Premature")) {
    on_error(tiff, data, module, format, args);
    file->cut_off = TRUE;
  }
  return TRUE;
}

static KsTiff *
open_file(const KsDataSource *source, KsSink *sink, const char *mode)
{
  KsTiff *file = g_new0(KsTiff, 1);
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();

  file->source = source;
  file->sink = sink;
  TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, file);
  TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, file);
  file->tiff = TIFFClientOpenExt("TIFF", mode, file, read_bytes, write_bytes, seek, keep_open,
                                 get_size, NULL, NULL, options);
  TIFFOpenOptionsFree(options);
  return file;
}

KsTiff *
ks_tiff_open(const KsDataSource *source)
{
  return open_file(source, NULL, "rmc");
}

KsTiff *
ks_tiff_create(KsSink *sink, gboolean big)
{
  return open_file(NULL, sink, big ? "w8" : "w");
}

void
ks_tiff_free(KsTiff *file)
{
  g_clear_pointer(&file->tiff, TIFFClose);
  g_free(file->complaint);
  g_free(file);
}

gboolean
ks_tiff_fail(const KsTiff *file, GError **error)
{
  const char *reason = file->complaint != NULL ? file->complaint : _("its data ends early");

  if (file->write_errno != 0) {
    errno = file->write_errno;
    return ks_sink_fail(error);
  }
  if (file->sink != NULL)
    return ks_fail(error, KS_ERROR_FILE,
                   _("The TIFF could not be made (%s). Save as .npy instead."), reason);
  return ks_fail(error, KS_ERROR_FILE,
                 _("The TIFF is cut off or damaged (%s). Copy or export it again."), reason);
}
