/* The cheapest steady clock that the processor has. Ticks mean nothing on another rank. */
#ifndef RUNTIME_BASE_CLOCK_H
#define RUNTIME_BASE_CLOCK_H

#include "runtime/base/hints.h"

#include <stdint.h>
#include <time.h>

extern HIDDEN double clock_tick_seconds;
extern HIDDEN uint64_t clock_microsecond; /* in ticks, rounded up */

uint64_t clock_nanoseconds(clockid_t clock);

/* Finds the rate of the ticks. */
void clock_open(void);

HOT uint64_t clock_ticks(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    /* Without the barrier, readings may be taken out of order, and an interval be negative. */
    __asm__ volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_nanoseconds(CLOCK_MONOTONIC);
#endif
}

static inline double clock_seconds(uint64_t ticks) {
    return (double)(int64_t)ticks * clock_tick_seconds;
}

static inline uint64_t clock_ticks_in(double seconds) {
    return (uint64_t)(seconds / clock_tick_seconds);
}

static inline uint64_t clock_us(uint64_t microseconds) {
    return microseconds * clock_microsecond;
}

#endif
