#include "formats/ks-release.h"

#include <sys/mman.h>
#include <unistd.h>

void
ks_data_source_release(const KsDataSource *source, gsize offset, gsize size)
{
  gsize page = sysconf(_SC_PAGESIZE), before = offset % page;

  /* Memory that no file backs would be zeroed. */
  if (source->bytes == source->mapping && size >= page)
    madvise((guint8 *)source->mapping + offset - before, before + size, MADV_DONTNEED);
}
