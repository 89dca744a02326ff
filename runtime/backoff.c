#include "runtime/backoff.h"

#include "runtime/telemetry/capacity.h"
#include "runtime/telemetry/hooks.h"

#include <sched.h>

/* In microseconds. */
enum {
    SPIN = 1000, /* before an idle rank sleeps */
    SHORTEST_NAP = 20,
    LONGEST_MPI_NAP = 4000, /* MPI can't wake a sleeper */
    LONGEST_NAP = 50000
};

enum { CROWDED_YIELDS = 8, SPINS_A_ROUND = 32 };

/* After a sleep or a yield. A long one has been settled with the kernel's count already. */
static uint64_t end_absence(void) {
    const uint64_t before = rt.now;
    const uint64_t ticks = telemetry_lap();
    if (rt.now - before <= telemetry.long_ticks)
        capacity_excuse(ticks);
    return ticks;
}

void backoff_sleep(uint64_t ticks) {
    host_sleep(ticks, transport_has_mail);
    telemetry.slept += end_absence();
}

static void sleep_until(uint64_t deadline, uint64_t idle) {
    const bool must_poll = transport.uses_mpi || transport_busy();
    const uint64_t nap = must_poll
                             ? MIN_OF(idle / 8 + clock_us(SHORTEST_NAP), clock_us(LONGEST_MPI_NAP))
                             : clock_us(LONGEST_NAP);
    backoff_sleep(MIN_OF(nap, deadline - rt.now));
}

/* Where ranks share a processor, spinning would keep the awaited rank from running. */
void backoff_rest(struct backoff *backoff, uint64_t deadline) {
    const uint64_t idle = rt.now - backoff->since;
    batch_flush();
    if (deadline <= rt.now) {
        (void)telemetry_lap();
    } else if (host.crowded ? backoff->yields >= CROWDED_YIELDS : idle > clock_us(SPIN)) {
        sleep_until(deadline, idle);
    } else if (host.crowded) {
        backoff->yields++;
        sched_yield();
        (void)end_absence();
    } else {
        for (int i = 0; i < SPINS_A_ROUND; i++) {
            (void)telemetry_lap();
            if (transport.uses_mpi || transport_has_mail())
                return;
        }
        cpu_relax();
    }
}
