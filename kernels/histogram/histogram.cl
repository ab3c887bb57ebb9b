// Counts the values in each of BINS equal ranges from `low` to `high`; NaN and values outside are
// left out. Thousands of work-items would queue for the same few counters, so each work-group
// counts in local memory and adds its totals once. Like any output, `counts` starts as zeros.

#define ROUNDER 0x1p23f // a sum with this is whole, and counts in its low bits

// A quotient that is rounded could put a value that lies on an edge, as whole numbers often do, into
// the bin below. So it only finds the nearest edge, and exact products tell the side. They are
// scaled down to keep them finite.
static inline __attribute__((always_inline)) // or PoCL counts in another copy of `own`
void tally(__local uint *own, float value, float low, float high, float scale)
{
    const float above = value - low, rounded = above * scale + ROUNDER, edge = rounded - ROUNDER;
    const float bins = BINS * 0x1p-24f, product = above * bins;
    const float lost = (BINS & (BINS - 1)) == 0 ? -0.0f : fma(above, bins, -product);
    const float side = fma(-edge, (high - low) * 0x1p-24f, product) + lost;
    const uint bin = min(as_uint(rounded) - as_uint(ROUNDER) - (side < 0.0f), BINS - 1u);

    // One more counter takes what is left out, which is quicker than a branch.
    atomic_inc(&own[(value >= low) & (value <= high) ? bin : BINS]);
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void histogram(__global const float *restrict image, __global uint *counts, const ulong n,
               const float low, const float high, const float scale)
{
    __local uint own[BINS + 1];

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
