/* What runs when: priorities, timers and tasks. */
#include "kernels.h"

static constexpr double DELAY = 100e-6;

/* One a rank. Only rank 0's is used, which is where kernels run and send from. */
struct sink {
    int64_t last;
};
#define SINK_ENTRIES(X)                \
    X(SIGNAL, sink_reset)              \
    X(MESSAGE, sink_in_order, int64_t) \
    X(MESSAGE, sink_on_time, double)
TERN_OBJECT(sink, SINK_ENTRIES);

static int64_t awaited;

static void sink_serialise(struct sink *self, tern_archive *archive) {
    tern_value(archive, &self->last);
}

static void sink_reset(struct sink *self) {
    self->last = INT64_MAX;
}

static void receive(struct sink *self, bool right) {
    tally += right;
    if (--awaited == 0) {
        sink_reset(self);
        tern_signal(turn_end, setting->timer);
    }
}

static void sink_in_order(struct sink *self, const int64_t *priority) {
    const bool in_order = *priority <= self->last;
    self->last = *priority;
    receive(self, in_order);
}

static void sink_on_time(struct sink *self, const double *due) {
    receive(self, tern_time() >= *due);
}

static tern_ref await_messages(struct turn *turn) {
    if (turn->first) {
        turn->objects = tern_create_signal(sink_reset, tern_each_rank());
    }
    awaited = setting->work.objects;
    turn->operations += awaited;
    turn->expected += awaited;
    return tern_here(turn->objects);
}

void run_priorities(struct turn *turn) {
    const tern_ref sink = await_messages(turn);
    for (int64_t i = 0; i < setting->work.objects; i++) {
        const int64_t priority = i * 611953 % 1000003;
        tern_priority((int32_t)priority);
        tern_send(sink_in_order, sink, &priority);
    }
}

void run_timers(struct turn *turn) {
    const tern_ref sink = await_messages(turn);
    for (int64_t i = 0; i < setting->work.objects; i++) {
        const double due = tern_time() + DELAY;
        tern_send_after(sink_on_time, sink, DELAY, &due);
    }
    turn->excluded += DELAY;
}

struct range {
    int64_t begin, end;
};
TERN_TASK(halve, struct range);

static void halve(const struct range *range) {
    if (range->end - range->begin == 1) {
        tally += range->begin;
        return;
    }
    const int64_t middle = (range->begin + range->end) / 2;
    const struct range halves[] = {{range->begin, middle}, {middle, range->end}};
    tern_spawn(halve, &halves[0]);
    tern_spawn(halve, &halves[1]);
}

void run_tasks(struct turn *turn) {
    const struct range leaves = {0, setting->work.objects};
    tern_spawn(halve, &leaves);
    end_turn_when_quiet();
    turn->operations += 2 * leaves.end - 1;
    turn->expected += sum_below(leaves.end);
}

void run_nothing(struct turn *turn) {
    tern_signal(turn_end, setting->timer);
    turn->operations++;
}
