// The gravity that every body feels from every other. A body is x, y, z and its mass; `softening`
// keeps close pairs finite. A work-group passes the bodies through local memory, GROUP at a time,
// and a work-item follows BODIES of its own.

#ifndef GROUP_LIMIT // the most work-items that the device allows in a group
#define GROUP_LIMIT 1024
#endif
#define ITEMS (GROUP < GROUP_LIMIT ? GROUP : GROUP_LIMIT)

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void gravity(__global const float4 *restrict bodies, __global float4 *restrict accelerations,
             const int n, const float softening)
{
    __local float4 others[ITEMS];
    const int lane = get_local_id(0), first = get_group_id(0) * ITEMS * BODIES + lane;
    float3 own[BODIES], sums[BODIES];

#pragma unroll
    for (int i = 0; i < BODIES; i++) {
        own[i] = bodies[min(first + i * ITEMS, n - 1)].xyz;
        sums[i] = 0.0f;
    }
    for (int start = 0; start < n; start += ITEMS) {
        // Past the end come bodies with no mass.
        others[lane] = start + lane < n ? bodies[start + lane] : (float4)0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 16
        for (int j = 0; j < ITEMS; j++) {
#pragma unroll
            for (int i = 0; i < BODIES; i++) {
                const float3 gap = others[j].xyz - own[i];
                const float nearness = rsqrt(softening * softening + gap.x * gap.x + gap.y * gap.y +
                                             gap.z * gap.z);

                sums[i] += others[j].w * nearness * nearness * nearness * gap;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i = 0; i < BODIES; i++)
        if (first + i * ITEMS < n)
            accelerations[first + i * ITEMS] = (float4)(sums[i], 0.0f);
}
