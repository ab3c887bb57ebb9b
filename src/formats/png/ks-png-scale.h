/* The way back from a scaled PNG's samples to the values, kept in PNG's own chunk for it, pCAL. */
#pragma once

#include "formats/ks-format.h"
#include "formats/png/ks-png-plan.h"

#include <png.h>

/* For a plan that is scaled. Call it before png_write_info(). */
void ks_png_scale_write(png_structp png, png_infop info, const KsPngPlan *plan);

/* The values that the samples stand for: `samples` itself, unless this program scaled them. */
KsArray *ks_png_scale_undo(png_structp png, png_infop info, KsArray *samples, KsDataSource *source,
                           GError **error);
