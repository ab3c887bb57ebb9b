// Rebuilds a CT slice from its sinogram by filtered back-projection. Each row of the sinogram is
// what a line of detectors saw of parallel beams, and the rows turn evenly through half a circle.
// The slice is as wide as that line, and zero outside the circle that every angle sees.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define WIDE (GROUP_LIMIT < 128 ? GROUP_LIMIT / 4 : 32)
#define TALL (4 * ROWS)
// More detectors than a tile's diagonal is long.
#define SPAN (((WIDE > TALL ? WIDE + TALL / 2 : TALL + WIDE / 2) + 1) / 2 * 2 + 2)
#define ANGLES (ROWS > 8 ? 16 : 32)

// The ramp filter's weights, and each row's direction.
__kernel void prepare(__global float *ramp, __global float2 *directions, const int width,
                      const int height)
{
    const int i = get_global_id(0);

    if (i < width)
        ramp[i] = i % 2 == 0 ? 0.0f : -1.0f / (M_PI_F * M_PI_F * i * i);
    if (i < height)
        directions[i] = (float2)(cospi((float)i / height), sinpi((float)i / height));
}

// Sharpens each row; without this the slice would be a blur. Even distances have no weight. A
// work-item takes four places in each of eight rows, which share their weights and their values.
__kernel void sharpen(__global const float *restrict sinogram, __global float *restrict filtered,
                      __global const float *restrict ramp, const int width, const int rows)
{
    const int x = get_global_id(0), apart = get_global_size(0), top = 8 * get_global_id(1);
    __global const float *row[8];
    float sums[8][4] = {{0.0f}};

#pragma unroll
    for (int y = 0; y < 8; y++)
        row[y] = sinogram + (long)min(top + y, rows - 1) * width;
#ifdef cl_nv_pragma_unroll // PoCL cannot, and warns.
#pragma unroll 16
#endif
    for (int other = 1 - x % 2; other < width; other += 2)
#pragma unroll
        for (int k = 0; k < 4; k++) {
            const float weight = ramp[abs(min(x + k * apart, width - 1) - other)];

#pragma unroll
            for (int y = 0; y < 8; y++)
                sums[y][k] += weight * row[y][other];
        }
#pragma unroll
    for (int y = 0; y < 8; y++)
#pragma unroll
        for (int k = 0; k < 4; k++)
            if (top + y < rows && x + k * apart < width)
                filtered[(long)(top + y) * width + x + k * apart] =
                    sums[y][k] + 0.25f * row[y][x + k * apart];
}

static bool is_inside(int x, int y, int last)
{
    const long u = 2 * x - last, v = 2 * y - last;

    return u * u + v * v <= (long)last * last;
}

// Each pixel adds up the beams that went through it, and a work-item takes ROWS pixels. A tile
// meets only a short stretch of each row, which is kept in local memory for ANGLES rows at a time.
// Between two detectors a row is a straight line, a + b t.
__kernel __attribute__((reqd_work_group_size(WIDE, 4, 1)))
void back_project(__global const float *restrict filtered, __global float *restrict slice,
                  __global const float2 *restrict directions, const int width, const int height)
{
    __local float2 lines[ANGLES][SPAN];
    __local float4 beams[ANGLES]; // the direction, and where the tile's corner falls in the stretch
    const int left = get_group_id(0) * WIDE, top = get_group_id(1) * TALL, last = width - 1;
    const int x = get_local_id(0), first = get_local_id(1) * ROWS, id = x + WIDE * get_local_id(1);
    const float centre = 0.5f * last;
    __global const float *rows = filtered + get_group_id(2) * width * height;
    float sums[ROWS] = {0.0f};
    const bool is_seen = is_inside(clamp(last / 2, left, left + WIDE - 1),
                                   clamp(last / 2, top, top + TALL - 1), last);

    for (int start = 0; start < (is_seen ? height : 0); start += ANGLES) {
        for (uint i = id; i < ANGLES * SPAN; i += 4 * WIDE) {
            const int nth = i / SPAN, place = i % SPAN, angle = min(start + nth, height - 1);
            const float2 direction = directions[angle];
            const float corner = centre + (left - centre) * direction.x + (top - centre) * direction.y;
            const float origin = floor(corner + fmin((WIDE - 1) * direction.x, 0.0f)) - 1.0f;
            __global const float *row = rows + (long)angle * width;
            const float value = row[clamp((int)origin + place, 0, last)];
            const float slope = row[clamp((int)origin + place + 1, 0, last)] - value;

            lines[nth][place] = start + nth < height ? (float2)(value - place * slope, slope) : 0.0f;
            if (place == 0)
                beams[nth] = (float4)(direction, corner - origin, 0.0f);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 2
        for (int nth = 0; nth < ANGLES; nth++) {
            const float4 beam = beams[nth];
            const float own = beam.z + x * beam.x + first * beam.y;

#pragma unroll
            for (int y = 0; y < ROWS; y++) {
                const float t = own + y * beam.y;
                const float2 line = lines[nth][(int)t];

                sums[y] += mad(t, line.y, line.x);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int y = top + first; y < top + first + ROWS; y++)
        if (left + x < width && y < width)
            slice[(get_group_id(2) * width + y) * width + left + x] =
                is_inside(left + x, y, last) ? sums[y - top - first] * (M_PI_F / height) : 0.0f;
}
