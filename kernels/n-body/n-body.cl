// The gravity that every body feels from every other. A body is x, y, z and its mass; `softening`
// keeps close pairs finite. A work-group passes the bodies through local memory, GROUP at a time.
// A work-item follows four of its own, and shares the others with PARTS - 1 that follow the same.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define ITEMS (GROUP < GROUP_LIMIT ? GROUP : GROUP_LIMIT)
#define LANES (ITEMS / PARTS)
#if ITEMS % PARTS != 0
#error "PARTS must divide the group's size"
#endif

// NVIDIA's rsqrt() takes three more instructions to allow for denormal numbers, whatever the
// build's options say.
static float find_nearness(float square)
{
#ifdef __NV_CL_C_VERSION
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(square));
    return square;
#else
    return rsqrt(square);
#endif
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void gravity(__global const float4 *restrict bodies, __global float4 *restrict accelerations,
             const int n, const float softening)
{
    __local float4 others[ITEMS], parts[4][ITEMS];
    const int id = get_local_id(0), first = 4 * (get_group_id(0) * LANES + id % LANES);
    const float4 a = bodies[min(first, n - 1)], b = bodies[min(first + 1, n - 1)];
    const float4 c = bodies[min(first + 2, n - 1)], d = bodies[min(first + 3, n - 1)];
    const float4 x = (float4)(a.x, b.x, c.x, d.x), y = (float4)(a.y, b.y, c.y, d.y), z = (float4)(a.z, b.z, c.z, d.z);
    float4 sum_x = 0.0f, sum_y = 0.0f, sum_z = 0.0f;

    // Past the end come bodies with no mass.
    float4 next = id < n ? bodies[id] : (float4)0.0f;
    for (int done = 0; done < n; done += ITEMS) {
        others[id] = next;
        barrier(CLK_LOCAL_MEM_FENCE);
        next = done + ITEMS + id < n ? bodies[done + ITEMS + id] : (float4)0.0f;
#pragma unroll 8
        for (int j = 0; j < LANES; j++) {
            const float4 other = others[id / LANES * LANES + j];
            const float4 dx = other.x - x, dy = other.y - y, dz = other.z - z;
            const float4 square = softening * softening + dx * dx + dy * dy + dz * dz;
            const float4 nearness = (float4)(find_nearness(square.x), find_nearness(square.y),
                                             find_nearness(square.z), find_nearness(square.w));
            const float4 pull = (nearness * nearness) * (other.w * nearness);

            sum_x += pull * dx;
            sum_y += pull * dy;
            sum_z += pull * dz;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    parts[0][id] = (float4)(sum_x.x, sum_y.x, sum_z.x, 0.0f);
    parts[1][id] = (float4)(sum_x.y, sum_y.y, sum_z.y, 0.0f);
    parts[2][id] = (float4)(sum_x.z, sum_y.z, sum_z.z, 0.0f);
    parts[3][id] = (float4)(sum_x.w, sum_y.w, sum_z.w, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = id / LANES; i < 4 && first + i < n; i += PARTS) {
        float4 sum = 0.0f;

        for (int part = 0; part < PARTS; part++)
            sum += parts[i][part * LANES + id % LANES];
        accelerations[first + i] = sum;
    }
}
