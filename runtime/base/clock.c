#include "runtime/base/clock.h"

double clock_tick_seconds;
uint64_t clock_microsecond;

struct reading {
    uint64_t ticks, nanoseconds;
};

static struct reading at_load;

uint64_t clock_nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* The tightest of a few tries, since any one of them may be interrupted. */
static struct reading read_both(void) {
    struct reading best = {};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        const uint64_t before = clock_ticks();
        const uint64_t nanoseconds = clock_nanoseconds(CLOCK_MONOTONIC);
        const uint64_t gap = clock_ticks() - before;
        if (gap < tightest) {
            tightest = gap;
            best = (struct reading){before + gap / 2, nanoseconds};
        }
    }
    return best;
}

/* MPI's start-up then serves as the measuring interval, for free. */
__attribute__((constructor)) static void note_load_time(void) {
    at_load = read_both();
}

void clock_open(void) {
    struct reading now;
    do
        now = read_both();
    while (now.nanoseconds - at_load.nanoseconds < 1000000);
    clock_tick_seconds = 1e-9 * (double)(now.nanoseconds - at_load.nanoseconds) /
                         (double)(now.ticks - at_load.ticks);
    clock_microsecond = clock_ticks_in(1e-6) + 1;
}
