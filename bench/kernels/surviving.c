/* The program that the driver checkpoints and kills. It prints the lines that ordeal.h describes,
 * and runs until it is stopped. */
#include "kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

TERN_CONFIG(burden, struct work);

/* One a rank, always busy, so that a pause shows as a gap between its beats. */
struct pulse {
    tern_collection holders;
    bool calling; /* a roll call is under way */
};
#define PULSE_ENTRIES(X)                    \
    X(MESSAGE, pulse_join, tern_collection) \
    X(SIGNAL, pulse_beat)                   \
    X(MESSAGE, pulse_answered, int64_t)     \
    X(MESSAGE, pulse_checked, int64_t)
TERN_OBJECT(pulse, PULSE_ENTRIES);

struct holder {
    int64_t *words;
};
#define HOLDER_ENTRIES(X)               \
    X(SIGNAL, holder_join)              \
    X(MESSAGE, holder_answer, tern_ref) \
    X(MESSAGE, holder_check, tern_ref)
TERN_OBJECT(holder, HOLDER_ENTRIES);

/* Outside the checkpoint, so that it starts afresh in each process. */
static struct {
    struct work work;
    bool started, called, packed;
    double beat_at, answered_at;
    int64_t victim;
} process;

static void holder_serialise(struct holder *self, tern_archive *archive) {
    tern_array(archive, &self->words, word_count(burden));
}

static void holder_join(struct holder *self) {
    tern_pin(true);
    self->words = new_words(word_count(burden));
    self->words[0] = tern_index(0);
}

static void holder_answer(struct holder *, const tern_ref *caller) {
    const int64_t victim = tern_rank() == tern_ranks() - 1 ? getpid() : 0;
    tern_reduce(pulse_answered, *caller, TERN_MAX, &victim);
}

static void holder_check(struct holder *self, const tern_ref *caller) {
    const int64_t sound = are_marked_words(self->words, word_count(burden), tern_index(0));
    tern_reduce(pulse_checked, *caller, TERN_SUM, &sound);
}

static void pulse_serialise(struct pulse *self, tern_archive *archive) {
    tern_value(archive, &self->holders);
    tern_value(archive, &self->calling);
    process.packed |= !tern_unpacking(archive);
}

static void pulse_join(struct pulse *self, const tern_collection *holders) {
    self->holders = *holders;
    pulse_beat(self);
}

static void pulse_beat(struct pulse *self) {
    if (process.packed) {
        print_figure("stalled", now() - process.beat_at);
        process.packed = false;
    }
    if (tern_index(0) == 0 && !process.called && !self->calling) {
        process.called = self->calling = true;
        const tern_ref caller = tern_self();
        tern_send(holder_answer, tern_all(self->holders), &caller);
    }
    tern_signal(pulse_beat, tern_self());
    process.beat_at = now();
}

static void pulse_answered(struct pulse *self, const int64_t *victim) {
    process.answered_at = now();
    process.victim = *victim;
    const tern_ref caller = tern_self();
    tern_send(holder_check, tern_all(self->holders), &caller);
}

static void pulse_checked(struct pulse *self, const int64_t *sound) {
    if (*sound != burden->objects) {
        tern_fail("wrong result: %" PRId64 " of %" PRId64 " objects are sound", *sound,
                  burden->objects);
    }
    self->calling = false;
    /* A roll call that came out of the checkpoint has the answers of dead processes. */
    if (process.called) {
        printf("%s: %.6f %" PRId64 "\n", process.started ? "ready" : "recovered",
               process.answered_at, process.victim);
        fflush(stdout);
    }
}

static void start(int argc, char **argv) {
    refuse_arguments(argc, argv);
    process.started = true;
    tern_configure(burden, &process.work);
    const tern_collection holders = tern_create_signal(holder_join, tern_grid(burden->objects));
    tern_create(pulse_join, tern_each_rank(), &holders);
}

int run_survivor(const struct work *work, int argc, char **argv) {
    process.work = *work;
    return tern_main(argc, argv, start);
}
