#include "runtime/base/sum.h"

#include "runtime/base/hints.h"

#include <math.h>
#include <string.h>

enum { BIN_BITS = 30, FRACTION_BITS = 52, EXPONENT_MASK = 0x7ff, LEAST_EXPONENT = -1074 };
enum { PLUS_INFINITY = 1, MINUS_INFINITY = 2 };

__extension__ typedef __int128 wide;

static void raise_top(struct sum *sum, int32_t top) {
    const int32_t by = top - sum->top;
    for (int32_t i = SUM_BINS - 1; i >= 0; i--)
        sum->bins[i] = i >= by ? sum->bins[i - by] : 0;
    sum->top = top;
}

void sum_add(struct sum *sum, double term) {
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const uint32_t exponent = (uint32_t)(bits >> FRACTION_BITS) & EXPONENT_MASK;
    if (unlikely(exponent == EXPONENT_MASK)) {
        sum->special |= (term < 0 ? 0U : PLUS_INFINITY) | (term > 0 ? 0U : MINUS_INFINITY);
        return;
    }
    const uint64_t hidden = (uint64_t)1 << FRACTION_BITS;
    const uint64_t digits = (bits & (hidden - 1)) | (exponent ? hidden : 0);
    const uint32_t position = exponent ? exponent - 1 : 0;
    const uint32_t shift = position % BIN_BITS;
    const int32_t top = (int32_t)(position / BIN_BITS) + 2;
    if (unlikely(top > sum->top))
        raise_top(sum, top);

    const uint64_t mask = ((uint64_t)1 << BIN_BITS) - 1;
    const uint64_t slices[3] = {digits >> (2 * BIN_BITS - shift),
                                (digits >> (BIN_BITS - shift)) & mask, (digits << shift) & mask};
    const int64_t sign = 1 - 2 * (int64_t)(bits >> 63);
    const int32_t first = sum->top - top;
    for (int32_t i = 0; i < 3; i++)
        if (first + i < SUM_BINS)
            sum->bins[first + i] += sign * (int64_t)slices[i];
}

void sum_merge(struct sum *sum, const struct sum *other) {
    if (other->top > sum->top)
        raise_top(sum, other->top);
    const int32_t first = sum->top - other->top;
    for (int32_t i = first; i < SUM_BINS; i++)
        sum->bins[i] += other->bins[i - first];
    sum->special |= other->special;
}

bool sum_is_sound(const struct sum *sum) {
    bool sound = sum->top >= 0 && sum->top <= EXPONENT_MASK / BIN_BITS + 2;
    for (size_t i = 0; i < SUM_BINS; i++)
        sound &= sum->bins[i] <= INT64_MAX / 2 && sum->bins[i] >= INT64_MIN / 2;
    return sound;
}

double sum_value(const struct sum *sum) {
    if (sum->special)
        return sum->special == PLUS_INFINITY    ? (double)INFINITY
               : sum->special == MINUS_INFINITY ? -(double)INFINITY
                                                : (double)NAN;
    const wide bin = (wide)1 << BIN_BITS;
    const wide below = sum->bins[3] * bin + sum->bins[4];
    const wide low = below & (bin * bin - 1);
    const wide high =
        (sum->bins[0] * bin + sum->bins[1]) * bin + sum->bins[2] + (below - low) / (bin * bin);
    const int unit = (sum->top - (SUM_BINS - 1)) * BIN_BITS + LEAST_EXPONENT;
    const wide fits = (wide)1 << 66;
    if (high < fits && high > -fits)
        return ldexp((double)(high * bin * bin + low), unit);
    /* The low part can then only break a tie, for which one bit is enough. */
    return ldexp((double)(2 * high + (low != 0)), unit + 2 * BIN_BITS - 1);
}
