/* Scrambling 64-bit words, for hash tables, weights and chaos. */
#ifndef RUNTIME_BASE_RANDOM_H
#define RUNTIME_BASE_RANDOM_H

#include <stdint.h>

/* One-to-one, with SplitMix64's constants. */
static inline uint64_t scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t random_next(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15U;
    return scramble(*state);
}

#endif
