#pragma once

#include "formats/ks-stream.h"

/* Reads the .npy file in `stream`. Notes go to `source`. */
KsArray *ks_npy_read(KsDataSource *source, KsStream *stream, GError **error);

/* The type and size in its header, for people; NULL if it holds no plain numbers. */
char *ks_npy_describe(KsStream *stream);
