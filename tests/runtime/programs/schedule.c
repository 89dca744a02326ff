/* Priorities, timers, tasks and quiescence. */
#include "scenario.h"

#include <time.h>
#include <unistd.h>

static const int32_t priorities[] = {3, -1, INT32_MAX, 0, 70000, INT32_MIN, 3, -9, 1};

struct queue {
    int32_t last;
    size_t taken;
};
#define QUEUE_ENTRIES(X) X(SIGNAL, queue_fill) X(MESSAGE, queue_take, int32_t)
PLAIN_OBJECT(queue, QUEUE_ENTRIES);

static void queue_fill(struct queue *self) {
    self->last = INT32_MAX;
    for (size_t i = 0; i < LENGTH(priorities); i++) {
        tern_priority(priorities[i]);
        tern_send(queue_take, tern_self(), &priorities[i]);
    }
}

static void queue_take(struct queue *self, const int32_t *priority) {
    CHECK(*priority <= self->last);
    self->last = *priority;
    if (self->taken == 0) /* inherits neither this message's priority nor the last one set */
        tern_send(queue_take, tern_self(), &(int32_t){0});
    if (++self->taken > LENGTH(priorities))
        pass();
}

SPECIAL(the_highest_priority_runs_first) {
    tern_create_signal(queue_fill, tern_each_rank());
    return tern_ranks();
}

struct newborn {
    int taken;
};
#define NEWBORN_ENTRIES(X) X(SIGNAL, newborn_init) X(MESSAGE, newborn_take, int)
PLAIN_OBJECT(newborn, NEWBORN_ENTRIES);

static void newborn_init(struct newborn *) {}

static void newborn_take(struct newborn *self, const int *priority) {
    CHECK(*priority == 3 - self->taken++);
    pass();
}

SPECIAL(priorities_hold_before_the_first_entry) {
    const tern_ref newborn = tern_at(tern_create_signal(newborn_init, tern_grid(1)), 0);
    for (int priority = 0; priority <= 3; priority++) {
        tern_priority(priority);
        tern_send(newborn_take, newborn, &priority);
    }
    return 4;
}

/* One clock for all ranks of a machine. */
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

enum { SLEEPERS = 4 };
static const double delays[] = {0.02, 0, 0.005, 1e-7};

struct sleeper {
    char unused;
};
#define SLEEPER_ENTRIES(X) \
    X(SIGNAL, sleeper_set) X(MESSAGE, sleeper_wake, double) X(SIGNAL, sleeper_ring)
PLAIN_OBJECT(sleeper, SLEEPER_ENTRIES);

static void sleeper_set(struct sleeper *) {
    for (size_t i = 0; i < LENGTH(delays); i++) {
        const double due = now() + delays[i];
        tern_send_after(sleeper_wake, tern_near(1), delays[i], &due);
        tern_send_after(sleeper_wake, everyone(), delays[i], &due);
    }
    tern_signal_after(sleeper_ring, tern_self(), 0.001);
    move_by(1);
}

static void sleeper_wake(struct sleeper *, const double *due) {
    CHECK(now() >= *due);
    pass();
}

static void sleeper_ring(struct sleeper *) {
    pass();
}

SCENARIO(timers_fire_once_and_never_early) {
    tern_create_signal(sleeper_set, tern_grid(SLEEPERS));
    return SLEEPERS * ((int)LENGTH(delays) * (1 + SLEEPERS) + 1);
}

/* A binary tree of work, whose nodes are numbered from 1, spreads by one means or another. At
 * quiescence the tally must hold every leaf. */
enum { LEAVES = 128, SPREADERS = 7 };
enum means { MESSAGES, TIMERS, TASKS, STEPS };

struct work {
    tern_ref tally;
    enum means means;
    int node;
};
struct tally {
    bool seen[LEAVES];
    int count;
};
#define TALLY_ENTRIES(X) \
    X(MESSAGE, tally_init, enum means) X(MESSAGE, tally_leaf, int) X(SIGNAL, tally_quiet)
PLAIN_OBJECT(tally, TALLY_ENTRIES);

struct spreader {
    char unused;
};
#define SPREADER_ENTRIES(X) \
    X(MESSAGE, spreader_init, struct work) X(MESSAGE, spreader_work, struct work)
PLAIN_OBJECT(spreader, SPREADER_ENTRIES);
TERN_TASK(spread, struct work);

static void spread(const struct work *work) {
    if (work->node >= LEAVES) {
        tern_send(tally_leaf, work->tally, &(int){work->node - LEAVES});
        return;
    }
    for (int node = 2 * work->node; node <= 2 * work->node + 1; node++) {
        const struct work child = {work->tally, work->means, node};
        if (work->means == TASKS)
            tern_spawn(spread, &child);
        else if (work->means == TIMERS)
            tern_send_after(spreader_work, member(node % SPREADERS), 0.002, &child);
        else
            tern_send(spreader_work, member(node % SPREADERS), &child);
    }
}

static void spreader_init(struct spreader *, const struct work *root) {
    if (me() == SPREADERS - 1)
        spread(root);
}

static void spreader_work(struct spreader *, const struct work *work) {
    spread(work);
    if (work->means == STEPS) { /* with a short period, a pause is always pending */
        tern_mark_step();
        move_by(work->node % 2);
    }
}

static void tally_init(struct tally *, const enum means *means) {
    tern_when_quiet(tern_callback_to(tally_quiet, tern_self()));
    tern_create(spreader_init, tern_grid(SPREADERS), &(struct work){tern_self(), *means, 1});
}

static void tally_leaf(struct tally *self, const int *leaf) {
    CHECK(!self->seen[*leaf]);
    self->seen[*leaf] = true;
    self->count++;
}

static void tally_quiet(struct tally *self) {
    CHECK(self->count == LEAVES);
    pass();
}

/* Every tally waits for the same quiescence. */
static int grow_trees(enum means means) {
    tern_create(tally_init, tern_grid(3), &means);
    return 3;
}

SCENARIO(quiet_only_after_all_messages) {
    return grow_trees(MESSAGES);
}

SCENARIO(quiet_only_after_all_timers) {
    return grow_trees(TIMERS);
}

SCENARIO(quiet_only_after_all_tasks) {
    return grow_trees(TASKS);
}

SCENARIO(quiet_only_after_all_moves_and_pauses) {
    return grow_trees(STEPS);
}

/* Never comes to rest by itself, and leaves a gather and a reduction unfinished. */
struct babbler {
    int said;
};
#define BABBLER_ENTRIES(X) X(SIGNAL, babbler_init) X(SIGNAL, babbler_say) X(GATHER, babbler_no, int)
PLAIN_OBJECT(babbler, BABBLER_ENTRIES);

static void babbler_init(struct babbler *) {
    tern_send_tagged(babbler_no, tern_near(1), 1, &(int){0});
    tern_expect(babbler_no, 2, 1);
    if (me() > 0)
        tern_barrier(babbler_init);
    tern_signal(babbler_say, tern_near(1));
}

static void babbler_say(struct babbler *self) {
    tern_signal(babbler_say, tern_near(1));
    move_by(self->said % 2);
    if (++self->said == 30 && me() == 0) {
        tern_destroy(tern_own_collection());
        tern_signal(babbler_say, everyone());
        tern_signal_after(babbler_say, member(2), 0.002);
    }
}

static void babbler_no(struct babbler *, const int *const[], size_t n) {
    tern_fail("an unfinished gather ran, with %zu messages", n);
}

SCENARIO(quiet_after_a_busy_collection_is_destroyed) {
    tern_create_signal(babbler_init, tern_grid(SPREADERS));
    return grow_trees(MESSAGES);
}

/* Spawns rounds of tasks on one rank until each rank has run one. */
enum { CHORES = 32 };
struct foreman {
    uint64_t ranks_seen;
    int done;
};
#define FOREMAN_ENTRIES(X) X(SIGNAL, foreman_assign) X(MESSAGE, foreman_hear, int)
PLAIN_OBJECT(foreman, FOREMAN_ENTRIES);

TERN_TASK(chore, tern_ref);
static void chore(const tern_ref *foreman) {
    usleep(500);
    tern_send(foreman_hear, *foreman, &(int){tern_rank()});
}

static void foreman_assign(struct foreman *) {
    tern_pin(true);
    const tern_ref foreman = tern_self();
    for (int i = 0; i < CHORES; i++)
        tern_spawn(chore, &foreman);
}

static void foreman_hear(struct foreman *self, const int *rank) {
    self->ranks_seen |= 1ULL << *rank;
    if (++self->done % CHORES != 0)
        return;
    if (__builtin_popcountll(self->ranks_seen) == tern_ranks())
        pass();
    else
        foreman_assign(self);
}

SCENARIO(idle_ranks_steal_tasks) {
    tern_create_signal(foreman_assign, tern_grid(1));
    return 1;
}

TERN_TASK(count_down, int);
static void count_down(const int *number) {
    static int next = CHORES;
    CHECK(*number == --next);
    pass();
}

SPECIAL(a_lone_rank_runs_its_newest_task_first) {
    for (int i = 0; i < CHORES; i++)
        tern_spawn(count_down, &i);
    return CHORES;
}
