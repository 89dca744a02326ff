/* Objects with loads of their own making, so that the right plan doesn't depend on timing. They
 * step until the balancer has moved something, and print where the load then is.
 *
 *   balancing-program [unmarked | hogged]
 *
 * The first quarter is heavy, and each object talks to the one half way round. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tern.h>

enum { OBJECTS = 240, BYTES = 64 << 10, MOST_RANKS = 8, HOGS = 3 };
enum { LOADS = 0, COUNTS = MOST_RANKS, MOVED = 2 * MOST_RANKS, APART, ITEMS };

struct mode {
    bool unmarked, hogged;
};
TERN_CONFIG(mode, struct mode);

struct letter {
    int rank;
    char text[1000];
};

struct worker {
    int64_t step;
    int home;
    char *ballast;
};
/* clang-format off */
#define WORKER_ENTRIES(X) \
    X(SIGNAL, worker_join) \
    X(SIGNAL, worker_talk) \
    X(GATHER, worker_listen, struct letter) \
    X(ARRAY, worker_decide, int64_t)
/* clang-format on */
TERN_OBJECT(worker, WORKER_ENTRIES);

static void worker_serialise(struct worker *self, tern_archive *archive) {
    tern_value(archive, &self->step);
    tern_value(archive, &self->home);
    tern_array(archive, &self->ballast, BYTES);
}

static int64_t weight(void) {
    return tern_index(0) < OBJECTS / 4 ? 9 : 1;
}

static void *hog(void *unused) {
    for (volatile bool spinning = true; spinning;)
        ;
    return unused;
}

/* Threads inherit the processor that the scheduler's is narrowed to. */
static void start_hogs(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    pthread_t thread;
    for (int i = 0; i < HOGS; i++)
        if (sched_setaffinity(0, sizeof one, &one) ||
            pthread_create(&thread, nullptr, hog, nullptr) || pthread_detach(thread))
            tern_fail("can't start a busy thread");
}

static void worker_join(struct worker *self) {
    self->home = tern_rank();
    self->ballast = calloc(BYTES, 1);
    if (mode->hogged && tern_index(0) == OBJECTS - 1)
        start_hogs();
    worker_talk(self);
}

static void worker_talk(struct worker *self) {
    /* Real work too, since that is what sets off the automatic period. */
    for (volatile int64_t left = 2000 * weight(); left; left--)
        ;
    tern_set_load(1e-3 * (double)weight());
    tern_send_tagged(worker_listen, tern_near(OBJECTS / 2), self->step,
                     &(struct letter){.rank = tern_rank()});
    tern_expect(worker_listen, self->step, 1);
}

static void worker_listen(struct worker *self, const struct letter *const letters[], size_t count) {
    int64_t items[ITEMS] = {};
    items[LOADS + tern_rank()] = weight();
    items[COUNTS + tern_rank()] = 1;
    items[MOVED] = tern_rank() != self->home;
    items[APART] = letters[count - 1]->rank != tern_rank();
    tern_allreduce_array(worker_decide, TERN_SUM, items, ITEMS);
}

static void print(const int64_t *items) {
    int64_t most_load = 0;
    int64_t most_objects = 0;
    int64_t all = 0;
    for (int rank = 0; rank < tern_ranks(); rank++) {
        most_load = items[LOADS + rank] > most_load ? items[LOADS + rank] : most_load;
        most_objects = items[COUNTS + rank] > most_objects ? items[COUNTS + rank] : most_objects;
        all += items[LOADS + rank];
    }
    printf("imbalance: %.3f\n", (double)(most_load * tern_ranks()) / (double)all);
    printf("most bytes: %lld\napart: %lld\n", (long long)most_objects * BYTES,
           (long long)items[APART]);
}

static void worker_decide(struct worker *self, const int64_t *items, size_t) {
    /* The step in which objects move may have counted some at their old ranks. */
    if (items[MOVED] && self->home < 0) {
        if (tern_index(0) == 0)
            print(items);
        return;
    }
    self->home = items[MOVED] ? -1 : self->home;
    self->step++;
    if (mode->unmarked)
        tern_signal(worker_talk, tern_self());
    else
        tern_step(worker_talk);
}

TERN_STRATEGY(off_the_end);
static void off_the_end(const tern_lb_problem *problem, int32_t *to) {
    to[0] = (int32_t)problem->rank_count;
}

/* Moves an object, which ends the program, once the last rank is seen to have under half a core. */
TERN_STRATEGY(await_hogs);
static void await_hogs(const tern_lb_problem *problem, int32_t *to) {
    if (problem->ranks[problem->rank_count - 1].capacity < 0.5)
        to[0] = 1;
}

static void start(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    if (tern_ranks() > MOST_RANKS)
        tern_fail("at most %d ranks", MOST_RANKS);
    tern_configure(mode, &(struct mode){!strcmp(name, "unmarked"), !strcmp(name, "hogged")});
    tern_create_signal(worker_join, tern_grid(OBJECTS));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
