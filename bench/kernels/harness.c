#include "harness.h"

#include <inttypes.h>

TERN_CONFIG(setting, struct setting);
int64_t tally;

/* One a rank. They never move, so what only rank 0's needs is kept outside. */
struct timer {
    char unused;
};
TERN_DEFINE(timer, TIMER_ENTRIES);

enum { TALLY, RESIDENT, AUDITED };

static struct {
    kernel *function;
    struct work work;
    struct turn turn;
    int64_t turns_left, resident_before;
    double lap_start;
} run;

static void timer_serialise(struct timer *self, tern_archive *archive) {
    tern_value(archive, &self->unused);
}

static void timer_audit(struct timer *) {
    const int64_t audit[AUDITED] = {[TALLY] = tally, [RESIDENT] = resident_bytes()};
    tally = 0;
    tern_reduce_array(timer_lap, setting->timer, TERN_SUM, audit, AUDITED);
}

static void finish(int64_t growth) {
    const double seconds = print_laps(&run.turn.laps);
    if (run.turn.ideal > 0) {
        print_figure("efficiency", run.turn.ideal / seconds);
    }
    print_figure("bytes", (double)growth / (double)run.work.objects);
    tern_exit(0);
}

static void timer_lap(struct timer *, const int64_t *audit, size_t) {
    struct turn *turn = &run.turn;
    if (audit[TALLY] != turn->expected) {
        tern_fail("wrong result: lap %zu tallied %" PRId64 ", not %" PRId64, turn->laps.count,
                  audit[TALLY], turn->expected);
    }
    if (turn->laps.count == (size_t)run.work.laps) {
        finish(audit[RESIDENT] - run.resident_before);
        return;
    }
    turn->first = turn->laps.count == 0;
    if (turn->first) {
        run.resident_before = audit[RESIDENT];
    }
    turn->operations = turn->expected = 0;
    turn->excluded = 0;
    run.turns_left = run.work.turns;
    run.lap_start = now();
    run.function(turn);
    turn->first = false;
}

static void turn_end(struct timer *) {
    struct turn *turn = &run.turn;
    if (turn->then) {
        kernel *stage = turn->then;
        turn->then = nullptr;
        stage(turn);
    } else if (--run.turns_left > 0) {
        run.function(turn);
    } else {
        const double seconds = now() - run.lap_start - turn->excluded;
        turn->laps.seconds[turn->laps.count++] = seconds / (double)turn->operations;
        tern_signal(timer_audit, tern_all(tern_own_collection()));
    }
}

static void turn_sum(struct timer *self, const int64_t *sum) {
    run.turn.sum = *sum;
    tally += *sum;
    turn_end(self);
}

void end_turn_when_quiet(void) {
    tern_when_quiet(tern_callback_to(turn_end, setting->timer));
}

void stop_clock(struct turn *turn) {
    turn->excluded -= now() - run.lap_start;
}

void start_clock(struct turn *turn) {
    turn->excluded += now() - run.lap_start;
}

void refuse_arguments(int argc, char **argv) {
    if (argc > 1) {
        tern_fail("only --tern-* flags may follow the case, not '%s'", argv[1]);
    }
}

static void start(int argc, char **argv) {
    refuse_arguments(argc, argv);
    const tern_collection timers = tern_create_signal(timer_audit, tern_each_rank());
    const struct setting chosen = {run.work, tern_at(timers, 0)};
    tern_configure(setting, &chosen);
}

int run_kernel(kernel *function, const struct work *work, int argc, char **argv) {
    run.function = function;
    run.work = *work;
    return tern_main(argc, argv, start);
}
