/* Floating-point sums that don't depend on the order of their terms.
 *
 * The range of a double is cut into fixed bins of 30 bits. Each term is sliced at the bins' edges,
 * and each bin adds its slices as integers, without carrying. Only the five bins from the largest
 * term down are kept, at least 112 bits, and what any bin holds is the same in any order. There is
 * room for 2^33 terms. A zeroed sum is 0. */
#ifndef RUNTIME_BASE_SUM_H
#define RUNTIME_BASE_SUM_H

#include <stdint.h>

enum { SUM_BINS = 5 };

struct sum {
    int64_t bins[SUM_BINS]; /* from the top down */
    int32_t top;
    uint32_t special; /* which infinities there were; a NaN counts as both */
};

void sum_add(struct sum *sum, double term);
void sum_merge(struct sum *sum, const struct sum *other);

/* Whether it could be a sum of fewer than 2^32 terms. */
bool sum_is_sound(const struct sum *sum);

/* Rounds once, to nearest. */
double sum_value(const struct sum *sum);

#endif
