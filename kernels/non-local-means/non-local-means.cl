// Removes noise and keeps texture: each pixel becomes a mean of those up to SEARCH away, in which
// one counts more the more the patch around it resembles the pixel's own. Pixels beyond the edge
// repeat the edge, and a volume is filtered slice by slice.
//
// A work-item takes two columns of ROWS pixels. Neighbours' patches overlap in all but one row or
// column, so what they share is summed once.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define WIDE (GROUP_LIMIT < 128 ? GROUP_LIMIT / 4 : 32)
#define TALL (4 * ROWS)
#define REACH (SEARCH + PATCH)
#define SIDE (2 * PATCH + 1)
#if ROWS % 2 != 0
#error "ROWS must be even"
#endif

// Even and odd columns are kept apart, so that neighbouring work-items read neighbouring words.
#define AT(row, column) tile[row][(column) % 2][(column) / 2]
#define OTHER(row, column) columns[(column) % 2][(row) * 2 * (WIDE + REACH) + (column) / 2]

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

__kernel __attribute__((reqd_work_group_size(WIDE, 4, 1)))
void non_local_means(__global const float *restrict image, __global float *restrict denoised,
                     const int width, const int height, const float strength)
{
    __local float tile[TALL + 2 * REACH][2][WIDE + REACH];
    const int left = get_group_id(0) * 2 * WIDE, top = get_group_id(1) * TALL;
    const uint x = 2 * get_local_id(0), first = get_local_id(1) * ROWS;
    const size_t slice = get_group_id(2) * width * height;

    for (int row = get_local_id(1); row < TALL + 2 * REACH; row += 4) {
        __global const float *source = image + slice + (long)clamp(top + row - REACH, 0, height - 1) * width;

        for (int i = get_local_id(0); i < 2 * (WIDE + REACH); i += WIDE)
            AT(row, i) = source[clamp(left + i - REACH, 0, width - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const float scale = -M_LOG2E_F / (SIDE * SIDE * strength * strength);
    float2 sums[ROWS] = {(float2)0.0f}, totals[ROWS] = {(float2)0.0f};

    for (uint dx = 0; dx <= 2 * SEARCH; dx++) {
        __local const float *const columns[2] = {&AT(first, x + dx), &AT(first, x + dx + 1)};

#pragma unroll 3
        for (int dy = 0; dy <= 2 * SEARCH; dy++) {
            float2 across[ROWS + 2 * PATCH];

#pragma unroll
            for (int y = 0; y < ROWS + 2 * PATCH; y++) {
                float changes[SIDE + 1], shared = 0.0f;

#pragma unroll
                for (int i = 0; i <= SIDE; i++)
                    changes[i] = AT(first + y + SEARCH, x + i + SEARCH) - OTHER(y + dy, i);
#pragma unroll
                for (int i = 1; i < SIDE; i++)
                    shared += changes[i] * changes[i];
                across[y] = (float2)(shared + changes[0] * changes[0], shared + changes[SIDE] * changes[SIDE]);
            }
#pragma unroll
            for (int pair = 0; pair < ROWS; pair += 2) {
                float2 shared = -0.0f;

#pragma unroll
                for (int j = 1; j < SIDE; j += 2)
                    shared += across[pair + j] + across[pair + j + 1];
#pragma unroll
                for (int y = pair; y < pair + 2; y++) {
                    const float2 power = (shared + across[y == pair ? y : pair + SIDE]) * scale;
                    const float2 weight = (float2)(weigh(power.x), weigh(power.y));

                    sums[y] += weight * (float2)(OTHER(y + dy + PATCH, PATCH), OTHER(y + dy + PATCH, PATCH + 1));
                    totals[y] += weight;
                }
            }
        }
    }
#pragma unroll
    for (int y = 0; y < ROWS; y++) {
        __global float *target = denoised + slice + (long)(top + first + y) * width + left + x;

        if (top + first + y < height && left + x < width)
            target[0] = sums[y].x / totals[y].x;
        if (top + first + y < height && left + x + 1 < width)
            target[1] = sums[y].y / totals[y].y;
    }
}
