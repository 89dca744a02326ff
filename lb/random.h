/* Seeded pseudo-random numbers that are the same everywhere (a 64-bit congruential generator). */
#ifndef LB_RANDOM_H
#define LB_RANDOM_H

#include <stdint.h>

static inline uint32_t lb_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32U);
}

/* In [0, count). */
static inline uint32_t lb_random_below(uint64_t *state, uint64_t count) {
    return (uint32_t)((lb_random(state) * count) >> 32U);
}

/* In [low, high). */
static inline double lb_random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * 0x1p-32 * lb_random(state);
}

#endif
