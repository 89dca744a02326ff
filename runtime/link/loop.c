#include "runtime/link/loop.h"

#include "runtime/link/text.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static constexpr double LONGEST_WAIT = 0.25;
static constexpr double LATENESS = 0.1;

double real_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void loop_watch(struct loop *loop, int descriptor, short events, bool *ready) {
    if (loop->count == loop->room) {
        loop->room = 2 * loop->room + 16;
        loop->polled = must(reallocarray(loop->polled, loop->room, sizeof *loop->polled));
        loop->flags = must(reallocarray(loop->flags, loop->room, sizeof *loop->flags));
    }
    loop->polled[loop->count] = (struct pollfd){.fd = descriptor, .events = events};
    loop->flags[loop->count++] = ready;
}

bool loop_due(struct loop *loop, double when) {
    if (when > loop->now)
        loop->wait = fmin(loop->wait, when - loop->now);
    return when <= loop->now;
}

void loop_hurry(struct loop *loop) {
    loop->wait = 0;
}

void loop_wait(struct loop *loop) {
    poll(loop->polled, loop->count, (int)ceil(loop->wait * 1e3));
    for (size_t i = 0; i < loop->count; i++)
        if (loop->flags[i])
            *loop->flags[i] = loop->polled[i].revents;
    const double woken = real_seconds();
    loop->now += fmin(woken - loop->last_woken, loop->wait + LATENESS);
    loop->last_woken = woken;
    loop->wait = LONGEST_WAIT;
    loop->count = 0;
}

void loop_free(struct loop *loop) {
    free(loop->polled);
    free(loop->flags);
}
