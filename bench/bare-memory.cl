// The least that a kernel can do with its data, for bench/examples.py.

__kernel void copy(__global const float4 *restrict in, __global float4 *restrict out)
{
    out[get_global_id(0)] = in[get_global_id(0)];
}

// The values are positive, so only the first work-item writes.
__kernel void only_read(__global const float4 *restrict in, __global float4 *restrict out)
{
    const float4 four = in[get_global_id(0)];

    if (four.x + four.y + four.z + four.w < 0.0f || get_global_id(0) == 0)
        out[0] = four;
}
