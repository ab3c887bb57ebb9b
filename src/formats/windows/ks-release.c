#include "formats/ks-release.h"

#include <windows.h>

void
ks_data_source_release(const KsDataSource *source, gsize offset, gsize size)
{
  /* For pages that are not locked this fails, and takes them out of the working set. */
  if (source->bytes == source->mapping)
    VirtualUnlock((guint8 *)source->mapping + offset, size);
}
