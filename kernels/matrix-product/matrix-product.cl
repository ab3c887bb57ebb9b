// product = a × b, for a of m rows and k columns and b of k rows and n columns, of any size.
//
// A work-group makes a 128 × 128 tile, and each work-item 8 × 8 of it in registers, so that every
// value read is used eight times. Strips of a and b, DEPTH deep, pass through local memory; while
// one is multiplied, the next is on its way.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#ifndef LOCAL_LIMIT // and the most bytes of local memory
#define LOCAL_LIMIT 49152
#endif
#define TILE 128
#define LOADS (DEPTH / 8) // of four values, by each work-item from each strip

// Four values of a row from column x on, with zeros outside the matrix.
static float4 read_four(__global const float *matrix, int x, int y, int width, int height)
{
    __global const float *at = matrix + (long)y * width + x;

    if (y >= height || x >= width)
        return 0.0f;
    if (width % 4 == 0)
        return *(__global const float4 *)at;
    return (float4)(at[0], x + 1 < width ? at[1] : 0.0f, x + 2 < width ? at[2] : 0.0f,
                    x + 3 < width ? at[3] : 0.0f);
}

static void write_four(__global float *matrix, int x, int y, int width, int height, float4 four)
{
    __global float *at = matrix + (long)y * width + x;

    if (y >= height || x >= width)
        return;
    if (width % 4 == 0) {
        *(__global float4 *)at = four;
    } else {
        at[0] = four.x;
        if (x + 1 < width) at[1] = four.y;
        if (x + 2 < width) at[2] = four.z;
        if (x + 3 < width) at[3] = four.w;
    }
}

#if GROUP_LIMIT < 256 || LOCAL_LIMIT < 2 * DEPTH * (2 * TILE + 4) * 4

// A small device makes the same tile in pieces of 4 × 8, straight from global memory.
__kernel __attribute__((reqd_work_group_size(GROUP_LIMIT < 256 ? GROUP_LIMIT : 256, 1, 1)))
void multiply(__global const float *restrict a, __global const float *restrict b,
              __global float *restrict product, const int m, const int n, const int k)
{
    for (int piece = get_local_id(0); piece < TILE * TILE / 32; piece += get_local_size(0)) {
        const int x = get_group_id(0) * TILE + piece % (TILE / 4) * 4;
        const int top = get_group_id(1) * TILE + piece / (TILE / 4) * 8;
        float4 sums[8] = {(float4)0.0f};

        for (int d = 0; d < k; d++) {
            const float4 four = read_four(b, x, d, n, k);

#pragma unroll
            for (int y = 0; y < 8; y++)
                sums[y] += a[(long)min(top + y, m - 1) * k + d] * four;
        }
#pragma unroll
        for (int y = 0; y < 8; y++)
            write_four(product, x, top + y, n, m, sums[y]);
    }
}

#else

__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void multiply(__global const float *restrict a, __global const float *restrict b,
              __global float *restrict product, const int m, const int n, const int k)
{
    // The strip of a is stored turned on its side, and padded to spread it over the memory banks.
    __local float4 a_strip[2][DEPTH][TILE / 4 + 1], b_strip[2][DEPTH][TILE / 4];
    const int id = get_local_id(0), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    const int a_x = id % 2 * 4, a_y = id / 2, b_x = id % 32, b_y = id / 32;

    // Neighbouring work-items form blocks of 8 × 4, which share what they read.
    const int column = id % 8 + id / 32 % 2 * 8, row = id / 8 % 4 + id / 64 * 4;
    float4 sums[8][2], a_next[LOADS], b_next[LOADS];

    // How deep this tile can read without looking out for the edges.
    const int unchecked = left + TILE <= n && top + TILE <= m && (n | k) % 4 == 0 ? k : 0;
    __global const float *a_row = a + (long)(top + a_y) * k + a_x;
    __global const float *b_column = b + (long)b_y * n + left + 4 * b_x;

#pragma unroll
    for (int y = 0; y < 8; y++)
        sums[y][0] = sums[y][1] = 0.0f;
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        a_next[i] = read_four(a, 8 * i + a_x, top + a_y, k, m);
        b_next[i] = read_four(b, left + 4 * b_x, 8 * i + b_y, n, k);
    }

    for (int done = 0, side = 0; done < k; done += DEPTH, side ^= 1) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            ((__local float *)a_strip[side][8 * i + a_x])[a_y] = a_next[i].x;
            ((__local float *)a_strip[side][8 * i + a_x + 1])[a_y] = a_next[i].y;
            ((__local float *)a_strip[side][8 * i + a_x + 2])[a_y] = a_next[i].z;
            ((__local float *)a_strip[side][8 * i + a_x + 3])[a_y] = a_next[i].w;
            b_strip[side][8 * i + b_y][b_x] = b_next[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        const int next = done + DEPTH;
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            if (next + DEPTH <= unchecked) {
                a_next[i] = *(__global const float4 *)(a_row + next + 8 * i);
                b_next[i] = *(__global const float4 *)(b_column + (long)(next + 8 * i) * n);
            } else {
                a_next[i] = read_four(a, next + 8 * i + a_x, top + a_y, k, m);
                b_next[i] = read_four(b, left + 4 * b_x, next + 8 * i + b_y, n, k);
            }
        }

#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            const float4 upper = a_strip[side][d][row], lower = a_strip[side][d][row + 16];
            const float4 near = b_strip[side][d][column], far = b_strip[side][d][column + 16];
            const float factors[8] = {upper.x, upper.y, upper.z, upper.w,
                                      lower.x, lower.y, lower.z, lower.w};

#pragma unroll
            for (int y = 0; y < 8; y++) {
                sums[y][0] += factors[y] * near;
                sums[y][1] += factors[y] * far;
            }
        }
    }

#pragma unroll
    for (int y = 0; y < 8; y++)
#pragma unroll
        for (int x = 0; x < 2; x++)
            write_four(product, left + 4 * column + 64 * x, top + 4 * row + y % 4 + y / 4 * 64, n, m,
                       sums[y][x]);
}

#endif
