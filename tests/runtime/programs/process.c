/* A job as the operating system sees it: CPU use, binding and exit status. */
#include "scenario.h"

#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static constexpr double rest_seconds = 0.5;

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

struct probe {
    double cpu_before;
};
#define PROBE_ENTRIES(X)        \
    X(SIGNAL, probe_rest)       \
    X(SIGNAL, probe_wake)       \
    X(SIGNAL, probe_dawdle)     \
    X(GATHER, probe_done, int)  \
    X(SIGNAL, probe_print_cpus) \
    X(SIGNAL, probe_spin)       \
    X(MESSAGE, probe_exit, int) \
    X(SIGNAL, probe_give_up)
PLAIN_OBJECT(probe, PROBE_ENTRIES);

static void probe_rest(struct probe *self) {
    self->cpu_before = cpu_seconds();
    if (me() == 0)
        tern_signal_after(probe_wake, everyone(), rest_seconds);
}

static void probe_wake(struct probe *self) {
    const double used = cpu_seconds() - self->cpu_before;
    if (used > rest_seconds / 10)
        tern_fail("an idle rank used %.3f s of CPU in %.1f s", used, rest_seconds);
    pass();
}

SPECIAL(idle_ranks_sleep) {
    tern_create_signal(probe_rest, tern_each_rank());
    return tern_ranks();
}

static void probe_dawdle(struct probe *) {
    tern_expect(probe_done, 0, 1);
    if (me() == tern_ranks() - 1)
        sleep(1);
    tern_send_tagged(probe_done, tern_near(1), 0, &(int){0});
}

static void probe_done(struct probe *, const int *const[], size_t n) {
    CHECK(n == 1);
    pass();
}

SPECIAL(others_wait_for_a_slow_handler) {
    tern_create_signal(probe_dawdle, tern_each_rank());
    return tern_ranks();
}

static void probe_print_cpus(struct probe *) {
    cpu_set_t cpus;
    CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    size_t first = 0;
    while (!CPU_ISSET(first, &cpus))
        first++;
    printf("cpus: %d from %zu\n", CPU_COUNT(&cpus), first);
    fflush(stdout);
    pass();
}

SPECIAL(print_cpus) {
    tern_create_signal(probe_print_cpus, tern_each_rank());
    return tern_ranks();
}

static void probe_spin(struct probe *) {
    tern_signal(probe_spin, me() % 2 ? tern_self() : tern_near(2));
}

static void probe_exit(struct probe *, const int *status) {
    tern_exit(*status + me());
}

SPECIAL(exit_with_7_amid_work) {
    const tern_collection probes = tern_create_signal(probe_spin, tern_each_rank());
    const int last = tern_ranks() - 1;
    tern_send_after(probe_exit, tern_at(probes, last), 0.002, &(int){7 - last});
    return 1;
}

SPECIAL(exit_with_10_plus_each_rank) {
    tern_create(probe_exit, tern_each_rank(), &(int){10});
    return 1;
}

SPECIAL(exit_with_0_from_start) {
    tern_signal_after(probe_wake, tern_all(tern_create_signal(probe_rest, tern_grid(1))), 1000);
    tern_exit(0);
    return 1;
}

static void probe_give_up(struct probe *) {
    tern_fail("giving up after %d tries", 3);
}

SPECIAL(fail_on_every_rank) {
    tern_create_signal(probe_give_up, tern_each_rank());
    return 1;
}

SPECIAL(fail_on_the_last_rank) {
    const tern_collection probes = tern_create_signal(probe_rest, tern_each_rank());
    tern_signal(probe_give_up, tern_at(probes, tern_ranks() - 1));
    return 1;
}
