// product = a × b, for a of m rows and k columns and b of k rows and n columns, of any size.
//
// A work-group makes a 128 × 128 tile, and each work-item 16 × 8 of it in registers, so that every
// value read is used many times. Strips of a and b, DEPTH deep, pass through local memory and from
// there, a line at a time, through registers. While one is multiplied, the next is on its way.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#ifndef LOCAL_LIMIT // and the most bytes of local memory
#define LOCAL_LIMIT 49152
#endif
#define TILE 128
#define ITEMS (GROUP_LIMIT < 128 ? GROUP_LIMIT : 128)
#define LOADS (DEPTH / 4) // of four values, by each work-item from each strip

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

#if ITEMS < 128 || LOCAL_LIMIT < 2 * DEPTH * (2 * TILE + 4) * 4

// A small device makes the same tile in pieces of 4 × 8, straight from global memory.
__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void multiply(__global const float *restrict a, __global const float *restrict b,
              __global float *restrict product, const int m, const int n, const int k)
{
    for (int piece = get_local_id(0); piece < TILE * TILE / 32; piece += ITEMS) {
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

// The strip of a is stored turned on its side, and padded to spread it over the memory banks.
typedef struct {
    float4 a[DEPTH][TILE / 4 + 1], b[DEPTH][TILE / 4];
} Strips;

// A work-item's part of the strips, or of one line of them.
typedef struct {
    float4 a[LOADS], b[LOADS];
} Part;
typedef struct {
    float a[16], b[8];
} Line;

// Where in the strips the pieces of its part lie.
#define A_X(i) (id % 2 * 4 + (i) / 2 * 8)
#define A_Y(i) (id / 2 + (i) % 2 * 64)
#define B_Y(i) (id / 32 + (i) * 4)

// The strips from depth `done` on.
static Part read_part(__global const float *a, __global const float *b, int m, int n, int k, int done,
                      bool is_inside)
{
    const uint id = get_local_id(0);
    const int top = get_group_id(1) * TILE, x = get_group_id(0) * TILE + id % 32 * 4;
    Part part;

    if (is_inside) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            part.a[i] = *(__global const float4 *)(a + (long)(int)(top + A_Y(i)) * k + A_X(i) + done);
            part.b[i] = *(__global const float4 *)(b + (long)(int)(done + B_Y(i)) * n + x);
        }
    } else {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            part.a[i] = read_four(a, done + A_X(i), top + A_Y(i), k, m);
            part.b[i] = read_four(b, x, done + B_Y(i), n, k);
        }
    }
    return part;
}

static void share_part(__local Strips *strips, Part part)
{
    const uint id = get_local_id(0);

#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        ((__local float *)strips->a[A_X(i)])[A_Y(i)] = part.a[i].x;
        ((__local float *)strips->a[A_X(i) + 1])[A_Y(i)] = part.a[i].y;
        ((__local float *)strips->a[A_X(i) + 2])[A_Y(i)] = part.a[i].z;
        ((__local float *)strips->a[A_X(i) + 3])[A_Y(i)] = part.a[i].w;
        strips->b[B_Y(i)][id % 32] = part.b[i];
    }
}

static Line read_line(__local const Strips *strips, int d, int row, int column)
{
    Line line;

#pragma unroll
    for (int i = 0; i < 4; i++)
        vstore4(strips->a[d][row + 8 * i], i, line.a);
#pragma unroll
    for (int i = 0; i < 2; i++)
        vstore4(strips->b[d][column + 16 * i], i, line.b);
    return line;
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void multiply(__global const float *restrict a, __global const float *restrict b,
              __global float *restrict product, const int m, const int n, const int k)
{
    __local Strips strips[2];
    const uint id = get_local_id(0);
    const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    // Neighbouring work-items form blocks of 8 × 4, which share what they read.
    const int column = id / 2 % 8 + id / 32 % 2 * 8, row = id % 2 + id / 16 % 2 * 2 + id / 64 * 4;

    // How deep this tile can read without looking out for the edges.
    const int inside = left + TILE <= n && top + TILE <= m && (n | k) % 4 == 0 ? k : 0;
    float sums[16][8] = {{0.0f}};

    share_part(&strips[0], read_part(a, b, m, n, k, 0, false));
    barrier(CLK_LOCAL_MEM_FENCE);

    Line next = read_line(&strips[0], 0, row, column);
    for (int done = 0, side = 0; done < k; done += DEPTH) {
        const Part part = read_part(a, b, m, n, k, done + DEPTH, done + 2 * DEPTH <= inside);

#pragma unroll
        for (int d = 1; d <= DEPTH; d++) {
            const Line line = next;

            if (d == DEPTH) {
                side ^= 1;
                share_part(&strips[side], part);
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            next = read_line(&strips[side], d % DEPTH, row, column);

            // To and fro, so that each product shares a factor with the last.
#pragma unroll
            for (int i = 0; i < 16 * 8; i++) {
                const int y = i / 8, x = y % 2 == 0 ? i % 8 : 7 - i % 8;

                sums[y][x] += line.a[y] * line.b[x];
            }
        }
    }

#pragma unroll
    for (int y = 0; y < 16; y++)
#pragma unroll
        for (int x = 0; x < 2; x++)
            write_four(product, left + 4 * (column + 16 * x), top + 4 * (row + y / 4 * 8) + y % 4, n, m,
                       vload4(x, sums[y]));
}

#endif
