/* DICOM: one file, or a folder of them as a volume. */
#include "base/ks-parallel.h"
#include "formats/dicom/ks-burned-in.h"
#include "formats/dicom/ks-frames.h"
#include "formats/dicom/ks-series.h"
#include "formats/dicom/ks-volume.h"

typedef struct {
  KsDataSource *folder;
  GPtrArray *headers;
  GThread *reporter;
} Survey;

static KsArray *
read_series(KsDataSource *source, const GPtrArray *headers, GError **error)
{
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  KsGeometry geometry;

  ks_foreach (KsDicomHeader, header, headers) {
    source->may_show_text |= ks_dicom_may_show_text(header);
    for (gsize i = 0; i < header->n_frames; i++)
      g_ptr_array_add(frames, &header->frames[i]);
  }

  KsShape shape = ks_frames_arrange(source, frames, &geometry);
  KsArray *array = ks_volume_read(source, frames, shape, error);
  if (array != NULL)
    array->geometry = geometry;
  return array;
}

static KsArray *
read_file(KsDataSource *source, GError **error)
{
  g_autoptr(KsDicomHeader) header = ks_dicom_header_read(source->path);
  g_autoptr(GPtrArray) headers = g_ptr_array_new();

  if (header->error != NULL) {
    g_propagate_error(error, g_steal_pointer(&header->error));
    return NULL;
  }
  g_ptr_array_add(headers, header);
  return read_series(source, headers, error);
}

static gboolean
read_header(gsize index, gpointer data)
{
  const Survey *survey = data;

  survey->headers->pdata[index] = ks_dicom_header_read(survey->folder->files->pdata[index]);
  if (g_thread_self() == survey->reporter)
    ks_data_source_report(survey->folder, 0.1 * (double)index / survey->headers->len);
  return TRUE;
}

static KsArray *
read_folder(KsDataSource *folder, GError **error)
{
  g_autoptr(GPtrArray) headers =
      g_ptr_array_new_with_free_func((GDestroyNotify)ks_dicom_header_free);

  g_ptr_array_set_size(headers, (int)folder->files->len);
  ks_parallel_for(headers->len, read_header, &(Survey){folder, headers, g_thread_self()});

  g_autoptr(GPtrArray) series = ks_dicom_choose_series(folder, headers, error);
  return series != NULL ? read_series(folder, series, error) : NULL;
}

const KsFormat ks_format_dicom = {
    .key = "dicom",
    .extensions = ".dcm .dicom .ima",
    .options = "series",
    .recognize = ks_dicom_header_recognize,
    .read = read_file,
    .is_slice = ks_dicom_header_recognize,
    .read_folder = read_folder,
};
