// Heat spreading through a plate with insulated edges. The experiment repeats the kernel, and swaps
// the two buffers in between, so the data crosses the bus once for all the rounds. A rate above
// 0.25 is unstable. A volume is a stack of separate plates.
//
// One launch takes up to MOMENTS steps in time. A work-item keeps a column of a tile in registers,
// and shows it to its neighbours through local memory. Each step spoils one more cell at the
// tile's rim, so tiles overlap by that much.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define WIDE (GROUP < GROUP_LIMIT ? GROUP : GROUP_LIMIT)
#define TALL (ROWS + 2 * MOMENTS)

// No heat crosses an edge if the plate goes on as its own mirror image.
static int mirror(int i, int count)
{
    while (i < 0 || i >= count)
        i = i < 0 ? -1 - i : 2 * count - 1 - i;
    return i;
}

__kernel __attribute__((reqd_work_group_size(WIDE, 1, 1)))
void diffuse(__global const float *restrict temperature, __global float *restrict later,
             const int width, const int height, const float rate, const int moments)
{
    __local float tile[TALL][WIDE];
    const int lane = get_local_id(0), left = max(lane - 1, 0), right = min(lane + 1, WIDE - 1);
    const int x = get_group_id(0) * (WIDE - 2 * MOMENTS) + lane - MOMENTS;
    const int top = get_group_id(1) * ROWS - MOMENTS;
    const size_t plate = get_group_id(2) * width * height;
    __global const float *source = temperature + plate + mirror(x, width);
    float column[TALL];

    if (top >= 0 && top + TALL <= height) {
#pragma unroll
        for (int y = 0; y < TALL; y++)
            column[y] = source[(long)(top + y) * width];
    } else {
#pragma unroll
        for (int y = 0; y < TALL; y++)
            column[y] = source[(long)mirror(top + y, height) * width];
    }

    for (int moment = 0; moment < min(moments, MOMENTS); moment++) {
        float above = column[0];

#pragma unroll
        for (int y = 1; y < TALL - 1; y++)
            tile[y][lane] = column[y];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int y = 1; y < TALL - 1; y++) {
            const float own = column[y];
            const float around = (tile[y][left] + tile[y][right]) + (above + column[y + 1]);

            column[y] = own + rate * (around - 4.0f * own);
            above = own;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (lane >= MOMENTS && lane < WIDE - MOMENTS && x < width) {
#pragma unroll
        for (int y = MOMENTS; y < MOMENTS + ROWS; y++)
            if (top + y < height)
                later[plate + (long)(top + y) * width + x] = column[y];
    }
}
