/* A small picture or plot of an array, as large as its content-width and content-height. A
 * template that holds one needs g_type_ensure(KS_TYPE_THUMBNAIL). */
#pragma once

#include "array/ks-array.h"

#include <adwaita.h>

#define KS_TYPE_THUMBNAIL (ks_thumbnail_get_type())
G_DECLARE_FINAL_TYPE(KsThumbnail, ks_thumbnail, KS, THUMBNAIL, GtkDrawingArea)

/* Reads the array in a thread. NULL leaves the widget blank. */
void ks_thumbnail_set_array(KsThumbnail *self, KsArray *array);
