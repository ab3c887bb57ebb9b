/* Whether two scans lie on one grid, and turning one whose axes only run another way. */
#pragma once

#include "array/ks-array.h"

typedef enum {
  KS_GRID_UNKNOWN, /* one of them does not say where it lies */
  KS_GRID_SAME,    /* every voxel to within a tenth of one */
  KS_GRID_TURNED,  /* the same voxels, with axes swapped or flipped */
  KS_GRID_OTHER,
} KsGridMatch;

KsGridMatch ks_array_match_grid(const KsArray *array, const KsArray *like);

/* For KS_GRID_TURNED: the shape that it gets, and the array itself. */
KsShape ks_array_get_turned_shape(const KsArray *array, const KsArray *like);
KsArray *ks_array_reorient(const KsArray *array, const KsArray *like, GError **error);
