/* Times and checks Tern's side of a case.
 *
 * A kernel is a function that starts one turn of work, on rank 0. It adds to `operations` and
 * `expected`, and arranges for turn_end or turn_sum to reach the timer when the work is done.
 * Handlers add what they saw to `tally`. After each lap, the ranks' tallies must equal `expected`.
 */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include "work.h"

#include <tern.h>

struct turn;
typedef void kernel(struct turn *turn);

struct turn {
    bool first;              /* of the run: the time to create objects */
    tern_collection objects; /* the kernel's, kept from turn to turn */
    int64_t operations, expected;
    double excluded; /* seconds of this lap that don't count */
    double ideal;    /* if set, an operation's seconds at an efficiency of 1 */
    kernel *then;    /* if set, the next turn_end or turn_sum runs this, and the turn goes on */
    int64_t sum;     /* what the last turn_sum brought */
    struct laps laps;
};

struct setting {
    struct work work;
    tern_ref timer;
};

extern const struct setting *setting;
extern int64_t tally;

/* turn_sum adds its payload to the tally. */
#define TIMER_ENTRIES(X)         \
    X(SIGNAL, timer_audit)       \
    X(ARRAY, timer_lap, int64_t) \
    X(SIGNAL, turn_end)          \
    X(MESSAGE, turn_sum, int64_t)
TERN_DECLARE(timer, TIMER_ENTRIES);

/* For a type of object that has no state. */
#define STATELESS(type, entries)                                             \
    struct type {                                                            \
        char unused;                                                         \
    };                                                                       \
    TERN_OBJECT(type, entries);                                              \
    static void type##_serialise(struct type *self, tern_archive *archive) { \
        tern_value(archive, &self->unused);                                  \
    }                                                                        \
    static_assert(true, "")

void end_turn_when_quiet(void);

/* Leaves the time between the two out of the lap. From: a kernel. */
void stop_clock(struct turn *turn);
void start_clock(struct turn *turn);

/* For a start callback. */
void refuse_arguments(int argc, char **argv);

/* A Tern program's whole main. */
int run_kernel(kernel *function, const struct work *work, int argc, char **argv);

#endif
