// A Gaussian blur that reads and writes the picture once. A work-group blurs a tile down its
// columns into local memory, then along its rows. Pixels beyond the edge repeat the edge, and a
// volume is blurred slice by slice.
//
// RADIUS is the filter's reach, GROUP the width of a tile with its margins, and ROWS its height.
// A group goes down its share of the tiles, and reads the next while it works along the rows of one.

#pragma clang diagnostic ignored "-Wpass-failed" // a large radius may be too much to unroll

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#ifndef STRETCH // sigma down the columns, in millionths of that along the rows
#define STRETCH 1000000
#endif
#define ITEMS (GROUP < GROUP_LIMIT ? GROUP : GROUP_LIMIT)
#define TURNS ((GROUP + ITEMS - 1) / ITEMS) // a small group takes the columns in turns
#define MARGIN ((RADIUS + 3) / 4 * 4)
#define COLUMNS (GROUP - 2 * MARGIN)
#if COLUMNS < 4
#error "This sigma needs a larger GROUP"
#endif

// The weights for distances 0 to RADIUS, scaled so that a whole row of them adds up to 1.
static void make_weights(float *weights, float sigma)
{
    const float falling = -0.5f * M_LOG2E_F / (sigma * sigma);
    float total = -1.0f;

#pragma unroll
    for (int d = 0; d <= RADIUS; d++) {
        weights[d] = native_exp2(d * d * falling);
        total += 2.0f * weights[d];
    }
#pragma unroll
    for (int d = 0; d <= RADIUS; d++)
        weights[d] *= 1.0f / total;
}

static float blur_at(const float *centre, const float *weights)
{
    float sum = weights[0] * centre[0];

#pragma unroll
    for (int d = 1; d <= RADIUS; d++)
        sum += weights[d] * (centre[-d] + centre[d]);
    return sum;
}

// Four pixels of a row, which share most of what they read. `room` is what is left of the row.
static void blur_four(__local const float4 *source, const float *weights, __global float *target,
                      int room)
{
    float row[2 * MARGIN + 4], sums[4];

#pragma unroll
    for (int k = 0; k <= MARGIN / 2; k++) {
        const float4 four = source[k];

        row[4 * k] = four.x, row[4 * k + 1] = four.y;
        row[4 * k + 2] = four.z, row[4 * k + 3] = four.w;
    }
#pragma unroll
    for (int k = 0; k < 4; k++)
        sums[k] = blur_at(row + MARGIN + k, weights);

    if (room % 4 == 0) {
        *(__global float4 *)target = (float4)(sums[0], sums[1], sums[2], sums[3]);
    } else {
#pragma unroll
        for (int k = 0; k < 4; k++)
            if (k < room)
                target[k] = sums[k];
    }
}

// The rows for each group along the second axis, in whole tiles.
static int count_share(int height)
{
    return ((height - 1) / ROWS / (int)get_num_groups(1) + 1) * ROWS;
}

// Reads a column for the tile at row `top`, with its margins.
static void start(float *column, __global const float *source, int top, long width, int height)
{
#pragma unroll
    for (int y = 0; y < ROWS + 2 * RADIUS; y++)
        column[y] = source[clamp(top + y - RADIUS, 0, height - 1) * width];
}

// Moves a column down by a tile. Its new values begin in row `top`.
static void advance(float *column, __global const float *source, int top, long width, int height)
{
#pragma unroll
    for (int y = 0; y < 2 * RADIUS; y++)
        column[y] = column[y + ROWS];
    if (top + ROWS <= height) {
        source += top * width;
#pragma unroll
        for (int y = 0; y < ROWS; y++, source += width)
            column[2 * RADIUS + y] = *source;
    } else {
#pragma unroll
        for (int y = 0; y < ROWS; y++)
            column[2 * RADIUS + y] = source[min(top + y, height - 1) * width];
    }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void blur_slices(__global const float *restrict image, __global float *restrict blurred,
                 const int width, const int height, const float sigma)
{
    __local float4 tile[ROWS][TURNS * ITEMS / 4];
    const int lane = get_local_id(0), left = get_group_id(0) * COLUMNS;
    const int share = count_share(height), first = get_group_id(1) * share, end = min(first + share, height);
    const size_t slice = get_group_id(2) * width * height;
    __global const float *sources[TURNS];
    float across[RADIUS + 1], down[RADIUS + 1], columns[TURNS][ROWS + 2 * RADIUS];

    // Each work-item holds a column in registers.
    for (int turn = 0; turn < TURNS; turn++) {
        sources[turn] = image + slice + clamp(left - MARGIN + turn * ITEMS + lane, 0, width - 1);
        start(columns[turn], sources[turn], first, width, height);
    }
    make_weights(across, sigma);
    make_weights(down, STRETCH == 1000000 ? sigma : sigma * (STRETCH / 1e6f));

    for (int top = first; top < end; top += ROWS) {
        for (int turn = 0; turn < TURNS; turn++) {
#pragma unroll
            for (int y = 0; y < ROWS; y++)
                ((__local float *)tile[y])[turn * ITEMS + lane] = blur_at(columns[turn] + y + RADIUS, down);
            if (top + ROWS < end)
                advance(columns[turn], sources[turn], top + ROWS + RADIUS, width, height);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 4
        for (uint done = 0; done < ROWS * GROUP / 4; done += ITEMS) {
            const int y = (done + lane) / (GROUP / 4), quad = (done + lane) % (GROUP / 4);
            const int x = left + 4 * quad;

            if (quad < COLUMNS / 4 && x < width && y < ROWS && top + y < height)
                blur_four(tile[y] + quad, across, blurred + slice + (long)(top + y) * width + x, width - x);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
