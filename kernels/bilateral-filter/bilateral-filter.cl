// Smooths noise and keeps edges: each pixel becomes a mean of the disc around it, in which a
// neighbour counts less the further away it is, and the more its value differs. Pixels beyond the
// edge repeat the edge, and a volume is filtered slice by slice.
//
// Two pixels count the same for each other, so each pair is weighed once. A work-item takes ROWS
// pixels of a column, weighs them against the columns to the right, and passes those their share.
// The first RADIUS work-items of a group only give.

#pragma clang diagnostic ignored "-Wpass-failed" // a large radius may be too much to unroll

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define ITEMS (GROUP_LIMIT < 128 ? GROUP_LIMIT : 128)
#define TALL (ROWS + 2 * RADIUS)
#if RADIUS >= ITEMS
#error "This radius is too large for a work-group"
#endif

// NVIDIA's native_exp2() takes three more instructions to keep denormal weights, whatever the
// build's options say.
static float weigh(float power)
{
#ifdef __NV_CL_C_VERSION
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
    return power;
#else
    return native_exp2(power);
#endif
}

static void read_column(float *column, __global const float *slice, int x, int top, int width, int height)
{
    slice += clamp(x, 0, width - 1);
#pragma unroll
    for (int y = 0; y < TALL; y++)
        column[y] = slice[(long)clamp(top + y - RADIUS, 0, height - 1) * width];
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void bilateral(__global const float *restrict image, __global float *restrict filtered,
               const int width, const int height, const float sigma_space, const float sigma_value)
{
    __local float2 passed[ROWS][ITEMS + RADIUS];
    const int lane = get_local_id(0), x = get_group_id(0) * (ITEMS - RADIUS) - RADIUS + lane;
    const int top = get_group_id(1) * ROWS;
    const size_t slice = get_group_id(2) * width * height;
    const float by_distance = -0.5f * M_LOG2E_F / (sigma_space * sigma_space);
    const float by_value = -0.5f * M_LOG2E_F / (sigma_value * sigma_value);
    float own[TALL], other[TALL];
    float2 sums[ROWS]; // of the weighted differences, and of the weights

    read_column(own, image + slice, x, top, width, height);
#pragma unroll
    for (int y = 0; y < ROWS; y++)
        sums[y] = (float2)(0.0f, 1.0f);

#pragma unroll 1
    for (int dx = 0; dx <= RADIUS; dx++) {
        float2 given[ROWS] = {(float2)0.0f};

        read_column(other, image + slice, x + dx, top, width, height);
#pragma unroll
        for (int dy = -RADIUS; dy <= RADIUS; dy++) {
            if (dx * dx + dy * dy > RADIUS * RADIUS || (dx == 0 && dy <= 0))
                continue;

            const float distance = (dx * dx + dy * dy) * by_distance;
#pragma unroll
            for (int y = -RADIUS; y < ROWS + RADIUS; y++) {
                const bool takes = y >= 0 && y < ROWS, gives = y + dy >= 0 && y + dy < ROWS;

                if (!takes && !gives)
                    continue;

                const float change = other[RADIUS + y + dy] - own[RADIUS + y];
                const float weight = weigh(distance + change * change * by_value);
                if (takes) {
                    sums[y].x += weight * change;
                    sums[y].y += weight;
                }
                if (gives) {
                    given[y + dy].x -= weight * change;
                    given[y + dy].y += weight;
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int y = 0; y < ROWS; y++)
            passed[y][lane + dx] = given[y];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int y = 0; y < ROWS; y++)
            sums[y] += passed[y][lane];
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++)
        if (lane >= RADIUS && x < width && top + y < height)
            filtered[slice + (long)(top + y) * width + x] = own[RADIUS + y] + sums[y].x / sums[y].y;
}
