/* A periodic 1-D stencil: each step, an object hears from both neighbours and then computes. */
#include "kernels.h"

#include <math.h>
#include <xxhash.h>

enum { SYNTHETIC_UNITS = 40000 };

struct cell {
    tern_ref left, right;
    int64_t step, last_step, units;
    int64_t *words;
};
#define CELL_ENTRIES(X)             \
    X(SIGNAL, cell_join)            \
    X(MESSAGE, cell_start, int64_t) \
    X(GATHER, cell_update, int64_t)
TERN_OBJECT(cell, CELL_ENTRIES);

static void cell_serialise(struct cell *self, tern_archive *archive) {
    tern_bytes(archive, self, offsetof(struct cell, words));
    tern_array(archive, &self->words, word_count(&setting->work));
}

static void cell_join(struct cell *self) {
    self->left = tern_near(-1);
    self->right = tern_near(1);
    self->words = new_words(word_count(&setting->work));
}

/* An object's share of the mean load at a step. */
static double weight(const struct work *work, int64_t index, int64_t step) {
    const double place = ((double)index + 0.5) / (double)work->objects;
    const double time = (double)step / (double)work->rounds;
    const double slope = 0.25 + 1.5 * place;
    switch (work->variant) {
    case STEADY:
        return slope;
    case DRIFTING: /* a hill that goes once round the ring */
        return 0.4 + 2.4 * fmax(0, 1 - 4 * fabs(remainder(place - time, 1)));
    case ABRUPT: /* a heavy quarter that jumps four times */
        return fabs(remainder(place - 0.2 - 0.37 * floor(5 * time), 1)) < 0.125 ? 2.8 : 0.4;
    case NOISY:
        return slope *
               (0.25 + 1.5 * ldexp((double)XXH64(&step, sizeof step, (uint64_t)index), -64));
    default:
        return 1;
    }
}

static void exchange(const struct cell *self) {
    tern_send_tagged(cell_update, self->left, self->step, &self->step);
    tern_send_tagged(cell_update, self->right, self->step, &self->step);
    tern_expect(cell_update, self->step, 2);
}

static void cell_start(struct cell *self, const int64_t *units) {
    self->units = *units;
    self->last_step = self->step + setting->work.rounds;
    exchange(self);
}

static void cell_update(struct cell *self, const int64_t *const steps[], size_t count) {
    const struct work *work = &setting->work;
    tally += count == 2 && *steps[0] == self->step && *steps[1] == self->step;
    compute(work->variant == PLAIN
                ? self->units
                : (int64_t)((double)self->units * weight(work, tern_index(0), self->step)));
    if (!work->unmarked) {
        tern_mark_step();
    }
    if (++self->step < self->last_step) {
        exchange(self);
    } else {
        const int64_t sum = sum_words(self->words, word_count(work));
        tern_reduce(turn_sum, setting->timer, TERN_SUM, &sum);
    }
}

/* Returns the number of tasks a core. */
static int64_t start_cells(struct turn *turn, int64_t units) {
    const struct work *work = &setting->work;
    if (turn->first) {
        turn->objects = tern_create_signal(cell_join, tern_grid(work->objects));
    }
    tern_send(cell_start, tern_all(turn->objects), &units);
    turn->expected += work->objects * (work->rounds + sum_below((int64_t)word_count(work)));
    return work->objects * work->rounds / CORES;
}

void run_grain(struct turn *turn) {
    const int64_t units = units_at_half_efficiency(&turn->laps);
    const int64_t tasks = start_cells(turn, units);
    turn->operations += tasks;
    turn->excluded += (double)(tasks * units) * unit_seconds();
}

void run_crowded(struct turn *turn) {
    const double task_seconds = 1e-9 * (double)setting->work.task_ns;
    turn->operations += start_cells(turn, (int64_t)(task_seconds / unit_seconds()));
    turn->ideal = task_seconds;
}

void run_synthetic(struct turn *turn) {
    (void)start_cells(turn, SYNTHETIC_UNITS);
    turn->operations++;
}

/* Objects of unlike loads compare tern_load with a stopwatch of their own, whose laps fade as a
 * load's steps do. So an interrupt in a handler counts alike in both. The median over the steps
 * keeps one that falls outside the stopwatch from deciding the matter. */
enum { WATCHED_STEPS = 41, FADING_STEPS = 4 };

struct watched {
    double truth, ratios[WATCHED_STEPS];
    int step;
};
#define WATCHED_ENTRIES(X)  \
    X(SIGNAL, watched_work) \
    X(MESSAGE, watched_worst, double)
TERN_OBJECT(watched, WATCHED_ENTRIES);

static void watched_serialise(struct watched *self, tern_archive *archive) {
    tern_value(archive, self);
}

static void watched_work(struct watched *self) {
    if (self->step < WATCHED_STEPS) {
        const double start = now();
        self->ratios[self->step] = self->step > 1 ? tern_load() / self->truth : 0;
        compute(2000 << tern_index(0) % 8);
        tern_step(watched_work);
        tally++;
        const int steps = self->step++;
        const double share = 1 / fmin(fmax(steps, 1), FADING_STEPS);
        self->truth += share * (now() - start - self->truth);
        return;
    }
    const double error = fabs(median(self->ratios + 2, WATCHED_STEPS - 2) - 1);
    tern_reduce(watched_worst, tern_at(tern_own_collection(), 0), TERN_MAX, &error);
}

static void watched_worst(struct watched *, const double *error) {
    print_figure("error", *error);
    tern_signal(turn_end, setting->timer);
}

void run_loads(struct turn *turn) {
    turn->objects = tern_create_signal(watched_work, tern_grid(setting->work.objects));
    turn->operations++;
    turn->expected += setting->work.objects * WATCHED_STEPS;
}
