// Smooths noise and keeps edges: each pixel becomes a mean of the disc around it, in which a
// neighbour counts less the further away it is, and the more its value differs. Pixels beyond the
// edge repeat the edge, and a volume is filtered slice by slice.
//
// A work-group copies a tile into local memory. A work-item then filters ROWS pixels of a column,
// which gives the device independent work to overlap.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define WIDE (GROUP_LIMIT < 128 ? GROUP_LIMIT / 4 : 32)
#define TALL (4 * ROWS)

__kernel __attribute__((reqd_work_group_size(WIDE, 4, 1)))
void bilateral(__global const float *restrict image, __global float *restrict filtered,
               const int width, const int height, const float sigma_space, const float sigma_value)
{
    __local float tile[TALL + 2 * RADIUS][WIDE + 2 * RADIUS];
    const int left = get_group_id(0) * WIDE, top = get_group_id(1) * TALL;
    const int x = get_local_id(0), first = get_local_id(1) * ROWS;
    const size_t slice = get_group_id(2) * width * height;

    for (int j = get_local_id(1); j < TALL + 2 * RADIUS; j += 4)
        for (int i = x; i < WIDE + 2 * RADIUS; i += WIDE)
            tile[j][i] = image[slice + (long)clamp(top + j - RADIUS, 0, height - 1) * width +
                               clamp(left + i - RADIUS, 0, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);

    const float by_distance = -0.5f * M_LOG2E_F / (sigma_space * sigma_space);
    const float by_value = -0.5f * M_LOG2E_F / (sigma_value * sigma_value);
    float own[ROWS], sums[ROWS], totals[ROWS];

#pragma unroll
    for (int y = 0; y < ROWS; y++) {
        own[y] = tile[first + y + RADIUS][x + RADIUS];
        sums[y] = own[y];
        totals[y] = 1.0f;
    }
#if RADIUS <= 6 // The compiler then knows each distance. A larger disc takes too long to build.
#pragma unroll
#endif
    for (int dx = -RADIUS; dx <= RADIUS; dx++) {
#pragma unroll
        for (int dy = -RADIUS; dy <= RADIUS; dy++) {
            if (dx * dx + dy * dy > RADIUS * RADIUS || (dx == 0 && dy == 0))
                continue;

            const float distance = (dx * dx + dy * dy) * by_distance;
#pragma unroll
            for (int y = 0; y < ROWS; y++) {
                const float other = tile[first + y + dy + RADIUS][x + dx + RADIUS];
                const float change = other - own[y];
                const float weight = native_exp2(distance + change * change * by_value);

                sums[y] += weight * other;
                totals[y] += weight;
            }
        }
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++)
        if (left + x < width && top + first + y < height)
            filtered[slice + (long)(top + first + y) * width + left + x] = sums[y] / totals[y];
}
