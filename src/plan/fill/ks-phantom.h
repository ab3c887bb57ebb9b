/* A made-up head for the imaging examples: skull, brain, ventricles, eyes and small lesions. */
#pragma once

#include "array/ks-array.h"

/* The density, 0 to 1, at element `index` of a picture (a slice) or a volume of that extent.
 * `chance`, uniform from 0 to 1, adds a scanner's noise, so that filters have work to show. */
double ks_phantom_sample(const KsShape *extent, gsize index, double chance);

/* The density summed along one beam through the middle slice, with the picture's width as the unit
 * of length. A row of `extent` is a line of detectors, and the rows turn through half a circle. */
double ks_phantom_project(const KsShape *extent, gsize index);
