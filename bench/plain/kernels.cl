/* Kernels as a scientist first writes them, for bench/vectorised.py. None is tuned. */

__kernel void unsharp(__global const float *in, __global float *out, int width, int height,
                      int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0, weights = 0;
    for (int j = -radius; j <= radius; j++)
        for (int i = -radius; i <= radius; i++) {
            int u = x + i, v = y + j;
            if (u < 0 || v < 0 || u >= width || v >= height) continue;
            float weight = 1.0f / (1 + i * i + j * j);
            sum += weight * in[v * width + u];
            weights += weight;
        }
    out[y * width + x] = 2 * in[y * width + x] - sum / weights;
}

__kernel void median(__global const float *in, __global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    float seen[25];
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++)
            seen[n++] = in[clamp(y + j, 0, height - 1) * width + clamp(x + i, 0, width - 1)];
    for (int a = 0; a <= 12; a++)
        for (int b = a + 1; b < 25; b++)
            if (seen[b] < seen[a]) {
                float swap = seen[a];
                seen[a] = seen[b];
                seen[b] = swap;
            }
    out[y * width + x] = seen[12];
}

static float sample(__global const float *in, int width, int height, float x, float y)
{
    x = clamp(x, 0.0f, width - 1.001f);
    y = clamp(y, 0.0f, height - 1.001f);
    int i = (int)x, j = (int)y;
    __global const float *at = in + j * width + i;
    return mix(mix(at[0], at[1], x - i), mix(at[width], at[width + 1], x - i), y - j);
}

__kernel void swirl(__global const float *in, __global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float u = x - width / 2.0f, v = y - height / 2.0f, angle = 0.001f * hypot(u, v);
    out[y * width + x] = 100 + sample(in, width, height, width / 2.0f + u * cos(angle) - v * sin(angle),
                                      height / 2.0f + u * sin(angle) + v * cos(angle));
}

__kernel void spectrum(__global const float *in, __global float *out, int n)
{
    int k = get_global_id(0);
    float real = 0, imaginary = 0;
    for (int t = 0; t < n; t++) {
        float phase = 2 * M_PI_F * (k * t % n) / n;
        real += in[t] * cos(phase);
        imaginary -= in[t] * sin(phase);
    }
    out[k] = sqrt(real * real + imaginary * imaginary);
}

__kernel void gravity(__global const float4 *bodies, __global float4 *out, int n)
{
    int i = get_global_id(0);
    float3 pull = 0;
    for (int j = 0; j < n; j++) {
        float3 apart = bodies[j].xyz - bodies[i].xyz;
        float inverse = rsqrt(dot(apart, apart) + 0.01f);
        pull += apart * bodies[j].w * inverse * inverse * inverse;
    }
    out[i] = (float4)(pull, 0);
}

__kernel void nearest(__global const float *points, __global const float *centres,
                      __global float *out, int n_centres, int n_features)
{
    int i = get_global_id(0);
    float least = INFINITY;
    for (int c = 0; c < n_centres; c++) {
        float sum = 0;
        for (int f = 0; f < n_features; f++) {
            float apart = points[i * n_features + f] - centres[c * n_features + f];
            sum += apart * apart;
        }
        if (sum < least) least = sum;
    }
    out[i] = least;
}

__kernel void brightest(__global const float *in, __global float *out, int width, int height,
                        int depth)
{
    int x = get_global_id(0), y = get_global_id(1);
    float most = 0;
    for (int z = 0; z < depth; z++) most = fmax(most, in[(z * height + y) * width + x]);
    out[y * width + x] = most;
}

__kernel void walk(__global float *out, int n_steps)
{
    uint state = 2654435761u * (get_global_id(0) + 1);
    int place = 0, step = 0;
    for (; step < n_steps && abs(place) < 20; step++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        place += state & 256 ? 1 : -1;
    }
    out[get_global_id(0)] = step;
}

__kernel void group_sums(__global const float *in, __global float *out)
{
    __local float part[256];
    int own = get_local_id(0);
    part[own] = in[get_global_id(0)];
    for (int reach = 128; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < reach) part[own] += part[own + reach];
    }
    if (own == 0) out[get_group_id(0)] = part[0];
}

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void pendulum(__global const float *in, __global float *out, int n_steps)
{
    double angle = in[get_global_id(0)], speed = 0;
    for (int step = 0; step < n_steps; step++) {
        speed -= 0.01 * sin(angle);
        angle += 0.01 * speed;
    }
    out[get_global_id(0)] = (float)angle;
}

__kernel void gamma(__global const float *in, __global float *out, float power)
{
    int i = get_global_id(0);
    out[i] = in[i] < 0.04f ? in[i] / 12.92f : pow((in[i] + 0.055f) / 1.055f, power);
}

__kernel void laplacian(__global const float *in, __global float *out, int width, int height,
                        int depth)
{
    int i = get_global_id(0), x = i % width, y = i / width % height, z = i / (width * height);
    if (x == 0 || y == 0 || z == 0 || x == width - 1 || y == height - 1 || z == depth - 1) {
        out[i] = 0;
        return;
    }
    out[i] = in[i - 1] + in[i + 1] + in[i - width] + in[i + width] + in[i - width * height] +
             in[i + width * height] - 6 * in[i];
}
