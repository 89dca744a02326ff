/* The job that is resized: tern-bench-resized OBJECTS BYTES. Its objects step together, the later
 * ones with more work, until it is stopped. It times itself by the host's clock. Each time that its
 * ranks change it prints by how much the longest step around the change ("stopped") exceeds the
 * median of the next few ("step"), once it has checked every object's bytes. */
#include "work.h"

#include <tern.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS_TIMED = 21, STEPS_STOPPED = 2 };
static constexpr double LIGHTEST_STEP_SECONDS =
    128 * 10e-6; /* if no object had more than the first */

TERN_CONFIG(burden, struct work);

struct holder {
    int64_t *words;
    /* The first object's. */
    double marked_at, last_step, stopped, steps[STEPS_TIMED];
    int ranks, since_change;
};
#define HOLDER_ENTRIES(X)  \
    X(SIGNAL, holder_join) \
    X(SIGNAL, holder_work) X(SIGNAL, holder_met) X(SIGNAL, holder_check) X(SIGNAL, holder_checked)
TERN_OBJECT(holder, HOLDER_ENTRIES);

static void holder_serialise(struct holder *self, tern_archive *archive) {
    tern_bytes(archive, &self->marked_at, sizeof *self - offsetof(struct holder, marked_at));
    tern_array(archive, &self->words, word_count(burden));
}

static void holder_join(struct holder *self) {
    self->words = new_words(word_count(burden));
    self->words[0] = tern_index(0);
    self->marked_at = now();
    tern_signal(holder_work, tern_self());
}

static void holder_work(struct holder *) {
    tern_measure(true);
    compute(burden->rounds + 4 * burden->rounds * tern_index(0) / burden->objects);
    tern_barrier(holder_met);
}

static void time_step(struct holder *self) {
    const double step = now() - self->marked_at;
    self->marked_at += step;
    if (self->ranks != tern_ranks()) {
        self->ranks = tern_ranks();
        self->since_change = 0;
        self->stopped = self->last_step;
    }
    self->last_step = step;
    const int timed = self->since_change++ - STEPS_STOPPED;
    if (timed < 0)
        self->stopped = fmax(self->stopped, step);
    else if (timed < STEPS_TIMED)
        self->steps[timed] = step;
    else if (timed == STEPS_TIMED)
        tern_signal(holder_check, tern_all(tern_own_collection()));
}

static void holder_met(struct holder *self) {
    if (tern_index(0) == 0)
        time_step(self);
    tern_step(holder_work);
}

static void holder_check(struct holder *self) {
    tern_measure(false);
    if (!are_marked_words(self->words, word_count(burden), tern_index(0)))
        tern_fail("wrong result: an object's bytes have changed");
    tern_reduce_signal(holder_checked, tern_at(tern_own_collection(), 0));
}

static void holder_checked(struct holder *self) {
    const double step = median(self->steps, STEPS_TIMED);
    print_figure("stopped", self->stopped - step);
    print_figure("step", step);
    fflush(stdout);
}

static void start(int argc, char **argv) {
    if (argc != 3)
        tern_fail("give a number of objects, and their bytes");
    struct work work = {.objects = strtol(argv[1], nullptr, 10),
                        .bytes = strtol(argv[2], nullptr, 10)};
    work.rounds = 1 + (int64_t)(LIGHTEST_STEP_SECONDS / (double)work.objects / unit_seconds());
    tern_configure(burden, &work);
    tern_create_signal(holder_join, tern_grid(burden->objects));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
