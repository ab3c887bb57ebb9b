// A Gaussian blur of a volume, in two steps: within each slice, as for a picture, and then from
// slice to slice. Voxels beyond the edge repeat the edge.

#include "gaussian-blur.cl"

// A work-item follows one pixel through the slices, ROWS at a time, and so reads each value once.
__kernel void blur_depth(__global const float *restrict flat, __global float *restrict blurred,
                         const long area, const int depth, const float sigma)
{
    const long pixel = get_global_id(0);
    const int share = count_share(depth), first = get_group_id(1) * share, end = min(first + share, depth);
    float weights[RADIUS + 1], line[ROWS + 2 * RADIUS];

    if (pixel >= area)
        return;
    start(line, flat + pixel, first, area, depth);
    make_weights(weights, sigma);
    for (int top = first; top < end; top += ROWS) {
#pragma unroll
        for (int z = 0; z < ROWS; z++)
            if (top + z < depth)
                blurred[(top + z) * area + pixel] = blur_at(line + z + RADIUS, weights);
        if (top + ROWS < end)
            advance(line, flat + pixel, top + ROWS + RADIUS, area, depth);
    }
}
