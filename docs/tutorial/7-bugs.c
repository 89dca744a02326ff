/* A program with two bugs, for Tern to find. With an argument, it shows the second. */
#include <stdio.h>
#include <tern.h>

enum { WALKERS = 4, STEPS = 200 };

struct walker {
    int step, neighbours;
    long distance;
};

#define WALKER_ENTRIES(X)        \
    X(MESSAGE, walker_init, int) \
    X(SIGNAL, walker_walk)       \
    X(GATHER, walker_meet, int)  \
    X(MESSAGE, walker_report, long)
TERN_OBJECT(walker, WALKER_ENTRIES);

static void walker_serialise(struct walker *w, tern_archive *archive) {
    tern_value(archive, &w->step);
    tern_value(archive, &w->neighbours);
    /* The first bug: `distance` is missing. */
}

static void walker_init(struct walker *w, const int *neighbours) {
    w->neighbours = *neighbours;
    walker_walk(w);
}

static void walker_walk(struct walker *w) {
    tern_send_tagged(walker_meet, tern_near(1), w->step, &(int){1});
    /* The second bug, if `neighbours` is 2: only one sends. */
    tern_expect(walker_meet, w->step, (size_t)w->neighbours);
}

static void walker_meet(struct walker *w, const int *const strides[], size_t n) {
    for (size_t i = 0; i < n; i++)
        w->distance += *strides[i];
    if (++w->step < STEPS)
        tern_step(walker_walk);
    else
        tern_reduce(walker_report, tern_at(tern_own_collection(), 0), TERN_SUM, &w->distance);
}

static void walker_report(struct walker *w, const long *distance) {
    (void)w;
    puts(*distance == (long)WALKERS * STEPS ? "the distance is right" : "the distance is wrong");
}

static void start(int argc, char **argv) {
    (void)argv;
    tern_create(walker_init, tern_grid(WALKERS), &(int){argc > 1 ? 2 : 1});
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
