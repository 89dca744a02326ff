#include "runtime/telemetry/capacity.h"

#include "runtime/telemetry/hooks.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum { CHAIN = 1000, SAMPLES_A_SPEED = 16, SAMPLES_TO_SETTLE = 2 };

/* Smaller differences are more often noise than real. */
static constexpr double SPEED_NOISE = 0.15;
static constexpr double SHARE_NOISE = 0.2;
static constexpr double SHARE_MEMORY_SECONDS = 0.1;

uint64_t capacity_commands;

static struct {
    int schedstat;
    uint64_t waited;  /* nanoseconds, as the kernel counts them */
    uint64_t excused; /* ticks of that, since it was read, that were no handler's */
    uint64_t sampled_at, waited_then, slept_then;
    double awake, kept_waiting; /* seconds, fading */
    double reference, quickest;
    int samples;
    double speed; /* measured, apart from what was ordered */
    struct slowdown ordered;
    uint64_t rested; /* ticks since the last sample */
} capacity;

/* Each link waits for the last, so the time follows the clock rate and nothing else. */
static double time_chain(void) {
    const uint64_t start = clock_ticks();
    uint64_t x = start;
    for (int i = 0; i < CHAIN; i++) {
        x = x * x + 1;
        __asm__ volatile("" : "+r"(x));
    }
    return clock_seconds(clock_ticks() - start + 1);
}

uint64_t capacity_newly_waited(void) {
    char line[96];
    const ssize_t length = pread(capacity.schedstat, line, sizeof line - 1, 0);
    if (length <= 0)
        return 0;
    line[length] = 0;
    char *second_field;
    (void)strtoull(line, &second_field, 10);
    const uint64_t before = capacity.waited;
    capacity.waited = strtoull(second_field, nullptr, 10);
    const uint64_t waited = clock_ticks_in(1e-9 * (double)(capacity.waited - before));
    const uint64_t excused = capacity.excused;
    capacity.excused = 0;
    return waited - MIN_OF(waited, excused);
}

void capacity_excuse(uint64_t ticks) {
    capacity.excused += ticks;
}

void capacity_open(void) {
    memset(&capacity, 0, sizeof capacity);
    capacity.schedstat = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    double quickest = INFINITY;
    for (int i = 0; i < SAMPLES_A_SPEED; i++)
        quickest = fmin(quickest, time_chain());
    capacity.reference = world_least(quickest);
    capacity.quickest = INFINITY;
    capacity.speed = 1;
    capacity.ordered = (struct slowdown){1, 1, 1};
    /* As if it had had the core to itself for a while: one stray turn then means little. */
    capacity.awake = SHARE_MEMORY_SECONDS;
    (void)capacity_newly_waited();
    capacity.waited_then = capacity.waited;
    capacity.sampled_at = clock_ticks();
}

void capacity_close(void) {
    if (capacity.schedstat >= 0)
        close(capacity.schedstat);
}

void capacity_count_rest(uint64_t ticks) {
    capacity.rested += ticks;
}

static void price_ticks(void) {
    telemetry.work_of_a_tick = clock_tick_seconds * capacity.speed * capacity.ordered.handlers;
}

void telemetry_set_slowdown(struct slowdown slowdown) {
    capacity_commands += slowdown.capacity != capacity.ordered.capacity;
    if (slowdown.clock != capacity.ordered.clock) {
        /* The kernel takes a moment to apply a new frequency. */
        capacity.samples = -SAMPLES_TO_SETTLE;
        capacity.quickest = INFINITY;
    }
    capacity.ordered = slowdown;
    price_ticks();
}

/* Without what an ordered slow-down explains. */
static double time_chain_unordered(void) {
    const double seconds = time_chain();
    return fmax(seconds * capacity.ordered.clock, fmin(seconds, capacity.reference));
}

static void sample_speed(void) {
    if (capacity.samples >= 0)
        capacity.quickest = fmin(capacity.quickest, time_chain_unordered());
    if (++capacity.samples < SAMPLES_A_SPEED)
        return;
    const double speed = capacity.reference / capacity.quickest;
    if (fabs(speed - 1) < SPEED_NOISE)
        capacity.speed = 1;
    else if (fabs(speed / capacity.speed - 1) > SPEED_NOISE / 2)
        capacity.speed = speed;
    price_ticks();
    capacity.quickest = INFINITY;
    capacity.samples = 0;
}

/* On a crowded host ranks wait for each other and change cores, so neither figure means anything.
 */
void capacity_sample(void) {
    (void)capacity_newly_waited();
    if (host.crowded)
        return;
    sample_speed();
    const uint64_t now = clock_ticks();
    const uint64_t away = telemetry.slept - capacity.slept_then + capacity.rested;
    const double awake = fmax(0, clock_seconds(now - capacity.sampled_at - away));
    const double kept = exp(-awake / SHARE_MEMORY_SECONDS);
    capacity.awake = capacity.awake * kept + awake;
    capacity.kept_waiting = capacity.kept_waiting * kept +
                            fmin(awake, 1e-9 * (double)(capacity.waited - capacity.waited_then));
    capacity.sampled_at = now;
    capacity.waited_then = capacity.waited;
    capacity.slept_then = telemetry.slept;
    capacity.rested = 0;
}

double capacity_now(void) {
    const double lost = capacity.kept_waiting / capacity.awake;
    return capacity.ordered.capacity * capacity.speed *
           (lost < SHARE_NOISE ? 1 : fmax(1 - lost, 0.05));
}
