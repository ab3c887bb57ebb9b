// Counts the values in each of BINS equal ranges from `low` to `high`; NaN and values outside are
// left out. Thousands of work-items would queue for the same few counters, so each work-group
// counts in local memory and adds its totals once. Like any output, `counts` starts as zeros.

static void tally(__local uint *own, float value, float low, float high, float scale)
{
    if (value >= low && value <= high)
        atomic_inc(&own[(int)fmin((value - low) * scale, BINS - 1.0f)]);
}

__kernel void histogram(__global const float *restrict image, __global uint *counts, const ulong n,
                        const float low, const float high, const float scale)
{
    __local uint own[BINS];

    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        own[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (size_t i = get_global_id(0); i < n / 4; i += get_global_size(0)) {
        const float4 four = ((__global const float4 *)image)[i];

        tally(own, four.x, low, high, scale);
        tally(own, four.y, low, high, scale);
        tally(own, four.z, low, high, scale);
        tally(own, four.w, low, high, scale);
    }
    if (get_global_id(0) < n % 4)
        tally(own, image[n - 1 - get_global_id(0)], low, high, scale);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        if (own[bin] > 0)
            atomic_add(&counts[bin], own[bin]);
}
