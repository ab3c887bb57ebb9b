/* Keeps a save from destroying what a later release wrote. */
#pragma once

#include "base/ks-base.h"

/* Fails if `path` holds a JSON document of `format` whose version is above `version`. */
gboolean ks_version_guard(const char *path, const char *format, int version, GError **error);
