/* A drawing saved as a white page of its own. */
#pragma once

#include "base/ks-base.h"

#include <cairo.h>

#define KS_PAGE_WIDTH 1000
#define KS_PAGE_MARGIN 36

/* Returns the page's height. It is called twice: first to learn that. */
typedef double (*KsPageFunc)(gconstpointer data, cairo_t *cr);

/* As .png, .svg or .pdf. A failure leaves an existing file whole. */
gboolean ks_page_export(KsPageFunc draw, gconstpointer data, const char *path, GError **error);
