/* report-subject STEPS [small|fail|FILE]
 *
 * A ring of cells makes steps, at least until FILE exists. Then a token goes round and moves each
 * cell, and every other way to start a handler is used once. */
#include "subject.h"

#include <stdlib.h>
#include <string.h>
#include <tern.h>
#include <unistd.h>

struct settings {
    int steps;
    char word[1024];
};
TERN_CONFIG(settings, struct settings);

struct cell {
    int step;
};

struct halo {
    char bytes[HALO_BYTES];
};

#define CELL_ENTRIES(X)                \
    X(SIGNAL, cell_create)             \
    X(SIGNAL, cell_exchange)           \
    X(GATHER, cell_relax, struct halo) \
    X(MESSAGE, cell_decide, int)       \
    X(SIGNAL, cell_finish)             \
    X(MESSAGE, cell_hop, int)          \
    X(SIGNAL, cell_wake)               \
    X(SIGNAL, cell_hear_all)           \
    X(SIGNAL, cell_hear_some)          \
    X(MESSAGE, cell_take, double)
TERN_OBJECT(cell, CELL_ENTRIES);

TERN_TASK(split, int);

static void cell_serialise(struct cell *c, tern_archive *archive) {
    tern_value(archive, &c->step);
}

static void work(void) {
    tern_region("work");
    for (const double end = tern_time() + 1e-6 * WORK_MICROSECONDS; tern_time() < end;)
        ;
}

static void cell_create(struct cell *) {
    tern_signal(cell_exchange, tern_self());
}

static void cell_exchange(struct cell *c) {
    static const struct halo halo;
    tern_region(ODD_NAME);
    tern_send_tagged(cell_relax, tern_near(-1), c->step, &halo);
    tern_send_tagged(cell_relax, tern_near(+1), c->step, &halo);
    tern_expect(cell_relax, c->step, 2);
}

static bool awaits_file(void) {
    return *settings->word == '/' && access(settings->word, F_OK);
}

static void cell_relax(struct cell *c, const struct halo *const[], size_t) {
    tern_region("work");
    work();
    const int goes_on = ++c->step < settings->steps || (tern_index(0) == 0 && awaits_file());
    tern_allreduce(cell_decide, TERN_MAX, &goes_on);
}

static void cell_decide(struct cell *, const int *goes_on) {
    if (*goes_on)
        tern_step(cell_exchange);
    else
        tern_reduce_signal(cell_finish, tern_at(tern_own_collection(), 0));
}

static void cell_finish(struct cell *) {
    if (!strcmp(settings->word, "fail"))
        tern_fail("as planned");
    tern_send(cell_hop, tern_near(+1), &(int){1});
}

static void cell_hop(struct cell *, const int *hops) {
    work();
    tern_migrate((tern_rank() + 1) % tern_ranks());
    if (*hops < HOPS)
        tern_send(cell_hop, tern_near(+1), &(int){*hops + 1});
    else
        tern_signal_after(cell_wake, tern_near(+1), 1e-4);
}

static void cell_wake(struct cell *) {
    const tern_ref some[] = {tern_near(-1), tern_near(+1)};
    tern_signal(cell_hear_all, tern_all(tern_own_collection()));
    tern_multicast_signal(cell_hear_some, some, 2);
    tern_spawn(split, &(int){TASKS});
    for (int i = 0; i < SMALL_SENDS && !strcmp(settings->word, "small"); i++)
        tern_send(cell_take, tern_near(+1), &(double){i});
}

static void cell_hear_all(struct cell *) {}

static void cell_hear_some(struct cell *) {}

static void cell_take(struct cell *, const double *) {}

static void split(const int *tasks) {
    for (int half = 0; half < 2 && *tasks > 1; half++)
        tern_spawn(split, &(int){*tasks / 2});
}

static void start(int argc, char **argv) {
    struct settings given = {argc > 1 ? (int)strtol(argv[1], nullptr, 10) : 1, ""};
    strncpy(given.word, argc > 2 ? argv[2] : "", sizeof given.word - 1);
    tern_configure(settings, &given);
    tern_create_signal(cell_create, tern_grid(CELLS));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
