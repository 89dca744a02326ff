/* Objects that move between two ranks, by themselves or by the balancer. */
#include "kernels.h"

#include <math.h>

struct mover {
    int64_t *words;
    int64_t moves, units;
    int home;
};
#define MOVER_ENTRIES(X)            \
    X(SIGNAL, mover_join)           \
    X(SIGNAL, mover_bounce)         \
    X(MESSAGE, mover_work, int64_t) \
    X(SIGNAL, mover_mark)           \
    X(SIGNAL, mover_resume)         \
    X(SIGNAL, mover_check)
TERN_OBJECT(mover, MOVER_ENTRIES);

static void mover_serialise(struct mover *self, tern_archive *archive) {
    tern_value(archive, &self->moves);
    tern_value(archive, &self->units);
    tern_value(archive, &self->home);
    tern_array(archive, &self->words, word_count(&setting->work));
}

static void mover_join(struct mover *self) {
    self->words = new_words(word_count(&setting->work));
    self->home = tern_rank();
}

static tern_ref all_movers(struct turn *turn) {
    if (tern_ranks() != 2) {
        tern_fail("this case needs 2 ranks");
    }
    if (turn->first) {
        turn->objects = tern_create_signal(mover_join, tern_grid(setting->work.objects));
    }
    return tern_all(turn->objects);
}

static void mover_check(struct mover *self) {
    const int64_t sum = sum_words(self->words, word_count(&setting->work));
    tern_reduce(turn_sum, setting->timer, TERN_SUM, &sum);
}

static void end_turn(struct turn *turn) {
    start_clock(turn);
    tern_signal(turn_end, setting->timer);
}

static void check_and_end(struct turn *turn) {
    stop_clock(turn);
    tern_signal(mover_check, all_movers(turn));
    turn->expected += setting->work.objects * sum_below((int64_t)word_count(&setting->work));
    turn->then = end_turn;
}

static void mover_bounce(struct mover *self) {
    if (self->moves == 0) {
        tern_pin(true);
    } else {
        tally += tern_rank() == (self->home + self->moves) % 2;
    }
    if (self->moves++ < 2 * setting->work.rounds) {
        tern_migrate(1 - tern_rank());
        tern_signal(mover_bounce, tern_self());
    } else {
        self->moves = 0;
        tern_reduce_signal(turn_end, setting->timer);
    }
}

void run_migrate(struct turn *turn) {
    const int64_t moves = 2 * setting->work.rounds * setting->work.objects;
    tern_signal(mover_bounce, all_movers(turn));
    turn->operations += moves;
    turn->expected += moves;
    turn->then = check_and_end;
}

/* The `balance` case. Its stages run from the last function to the first. */
static uint64_t steps_before;
static int64_t total_units;
static double worst_imbalance;

static void mover_work(struct mover *self, const int64_t *lap) {
    tern_measure(true);
    self->units = alternating_units(&setting->work, tern_rank(), *lap);
    compute(self->units);
    tern_reduce(turn_sum, setting->timer, TERN_SUM, &self->units);
}

static void mover_mark(struct mover *) {
    tern_step(mover_resume);
}

static void mover_resume(struct mover *self) {
    tern_measure(false); /* the checks are no part of the work that is to be balanced */
    const int64_t difference = tern_rank() == 0 ? self->units : -self->units;
    tern_reduce(turn_sum, setting->timer, TERN_SUM, &difference);
}

static void judge_balance(struct turn *turn) {
    if (tern_get_stats().balancing_steps != steps_before + 1) {
        tern_fail("no balancing step was timed; run with --tern-lb=refine --tern-lb-period=1");
    }
    check_and_end(turn);
    turn->operations++;
    turn->expected += turn->sum;
    worst_imbalance = fmax(worst_imbalance, imbalance_of(total_units, turn->sum));
    if ((int64_t)turn->laps.count + 1 == setting->work.laps) {
        print_figure("imbalance", worst_imbalance);
    }
}

static void mark_step(struct turn *turn) {
    total_units = turn->sum;
    turn->expected += total_units;
    steps_before = tern_get_stats().balancing_steps;
    start_clock(turn);
    tern_signal(mover_mark, all_movers(turn));
    turn->then = judge_balance;
}

void run_balance(struct turn *turn) {
    stop_clock(turn);
    const int64_t lap = (int64_t)turn->laps.count;
    tern_send(mover_work, all_movers(turn), &lap);
    turn->then = mark_step;
}
