/* Keeps a large file's mapping from doubling the memory of the process that reads it. */
#pragma once

#include "formats/ks-format.h"

/* Gives back the pages of a range that has been read. It stays readable. Any thread may call it. */
void ks_data_source_release(const KsDataSource *source, gsize offset, gsize size);
