// Removes noise and keeps texture: each pixel becomes a mean of those up to SEARCH away, in which
// one counts more the more the patch around it resembles the pixel's own. Pixels beyond the edge
// repeat the edge, and a volume is filtered slice by slice.
//
// A work-item takes ROWS pixels of a column. Their patches overlap, so the differences along each
// row are summed once and shared.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define WIDE (GROUP_LIMIT < 128 ? GROUP_LIMIT / 4 : 32)
#define TALL (4 * ROWS)
#define REACH (SEARCH + PATCH)
#define SIDE (2 * PATCH + 1)

__kernel __attribute__((reqd_work_group_size(WIDE, 4, 1)))
void non_local_means(__global const float *restrict image, __global float *restrict denoised,
                     const int width, const int height, const float strength)
{
    __local float tile[TALL + 2 * REACH][WIDE + 2 * REACH];
    const int left = get_group_id(0) * WIDE, top = get_group_id(1) * TALL;
    const int x = get_local_id(0), first = get_local_id(1) * ROWS;
    const size_t slice = get_group_id(2) * width * height;

    for (int row = get_local_id(1); row < TALL + 2 * REACH; row += 4) {
        __global const float *source = image + slice + (long)clamp(top + row - REACH, 0, height - 1) * width;

        for (int i = x; i < WIDE + 2 * REACH; i += WIDE)
            tile[row][i] = source[clamp(left + i - REACH, 0, width - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const float scale = -M_LOG2E_F / (SIDE * SIDE * strength * strength);
    float sums[ROWS] = {0.0f}, totals[ROWS] = {0.0f};

    for (int dy = 0; dy <= 2 * SEARCH; dy++) {
        for (int dx = 0; dx <= 2 * SEARCH; dx++) {
            float across[ROWS + 2 * PATCH] = {0.0f};

#pragma unroll
            for (int y = 0; y < ROWS + 2 * PATCH; y++) {
#pragma unroll
                for (int i = 0; i < SIDE; i++) {
                    const float change = tile[first + y + SEARCH][x + i + SEARCH] -
                                         tile[first + y + dy][x + i + dx];

                    across[y] += change * change;
                }
            }
#pragma unroll
            for (int y = 0; y < ROWS; y++) {
                float unlikeness = across[y];

#pragma unroll
                for (int j = 1; j < SIDE; j++)
                    unlikeness += across[y + j];

                const float weight = native_exp2(unlikeness * scale);
                sums[y] += weight * tile[first + y + dy + PATCH][x + dx + PATCH];
                totals[y] += weight;
            }
        }
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++)
        if (y < height - top - first && x < width - left)
            denoised[slice + (long)(top + first + y) * width + left + x] = sums[y] / totals[y];
}
