#include "runtime/telemetry/summary.h"

#include "runtime/control/controllers.h"
#include "runtime/telemetry/capacity.h"
#include "runtime/telemetry/hooks.h"

#include <math.h>

enum { SHORTEST_MICROSECONDS = 1000, LONGEST_MICROSECONDS = 8000, IDLE_MICROSECONDS = 100000 };

struct probe {
    uint64_t round;
    double imbalance;
};

uint64_t summaries_due;

static struct {
    uint64_t round;
    int awaited; /* children */
    struct summary merged;
    uint64_t window_began;
    struct entry_totals then;
    /* On the root. */
    uint64_t interval, restarted;
    double work, weighted_imbalance;
} summaries;

bool summary_has_steps(const struct summary *summary) {
    return summary->step_work > 0 && summary->marked_work >= summary->work / 4;
}

double summary_imbalance(const struct summary *s) {
    if (summary_has_steps(s))
        return s->slowest_step * s->capacity / s->step_work;
    return s->work > 0 ? s->busiest * s->capacity / s->work : 1;
}

static void start_window(uint64_t now, struct entry_totals totals) {
    summaries.window_began = now;
    summaries.then = totals;
    telemetry.marks = 0;
    telemetry.marked_work = telemetry.largest = 0;
}

void summaries_restart(void) {
    const uint64_t now = clock_ticks();
    start_window(now, telemetry_all_entries());
    if (world.rank == ROOT)
        summaries.awaited = 0;
    summaries.restarted = now;
    summaries.interval = clock_us(SHORTEST_MICROSECONDS);
    summaries_due = world.rank == ROOT && world.ranks > 1 ? now + summaries.interval : UINT64_MAX;
}

void summaries_open(void) {
    memset(&summaries, 0, sizeof summaries);
    summaries_restart();
}

static uint64_t count_movable(void) {
    uint64_t count = 0;
    TABLE_EACH (row, &directory.live) {
        const struct collection *collection = row->value.pointer;
        count += id_layout(collection->id) == LAYOUT_RANKS ? 0 : collection->members.count;
    }
    return count;
}

static struct summary summarise_rank(void) {
    capacity_sample();
    const uint64_t now = clock_ticks();
    const struct entry_totals totals = telemetry_all_entries();
    const double window = clock_seconds(now - summaries.window_began + 1);
    const double capacity = capacity_now();
    const double work =
        (double)(totals.ticks - summaries.then.ticks) * telemetry.work_of_a_tick / window;
    const struct summary summary = {
        .time = clock_seconds(now - telemetry.began),
        .window = window,
        .capacity = capacity,
        .work = work,
        .busiest = capacity > 0 ? work / capacity : 0,
        .step_work = telemetry.step_work,
        .slowest_step = capacity > 0 ? telemetry.step_work / capacity : 0,
        .marked_work = telemetry.marked_work / window,
        .largest = telemetry.largest,
        .marks = telemetry.marks,
        .handlers = totals.calls - summaries.then.calls,
        .steppers = telemetry.steppers,
        .objects = telemetry_objects(),
        .unborn = telemetry.unborn,
        .vacated = capacity <= 0,
        .stranded = capacity > 0 ? 0 : count_movable(),
        .commands = capacity_commands,
        .step = telemetry.step,
    };
    start_window(now, totals);
    return summary;
}

static void merge(struct summary *into, const struct summary *from) {
    into->capacity += from->capacity;
    into->work += from->work;
    into->busiest = fmax(into->busiest, from->busiest);
    into->step_work += from->step_work;
    into->slowest_step = fmax(into->slowest_step, from->slowest_step);
    into->marked_work += from->marked_work;
    into->largest = fmax(into->largest, from->largest);
    into->marks += from->marks;
    into->handlers += from->handlers;
    into->steppers += from->steppers;
    into->objects += from->objects;
    into->unborn += from->unborn;
    into->vacated += from->vacated;
    into->stranded += from->stranded;
    into->commands += from->commands;
    into->step = MAX_OF(into->step, from->step);
}

/* Probes come often while things are new, and seldom when nothing runs. */
static void conclude(const struct summary *summary) {
    const uint64_t now = clock_ticks();
    const uint64_t settled =
        MIN_OF((now - summaries.restarted) / 16, clock_us(LONGEST_MICROSECONDS));
    summaries.interval = summary->work > 0
                             ? MAX_OF(settled, clock_us(SHORTEST_MICROSECONDS))
                             : MIN_OF(2 * summaries.interval, clock_us(IDLE_MICROSECONDS));
    summaries_due = now + summaries.interval;
    summaries.work += summary->work * summary->window;
    summaries.weighted_imbalance += summary->work * summary->window * summary_imbalance(summary);
    if (summaries.work > 0)
        telemetry.imbalance = summaries.weighted_imbalance / summaries.work;
    CONTROLLERS_EACH(observe, (summary));
}

static void pass_up_if_complete(void) {
    if (summaries.awaited)
        return;
    if (world.rank == ROOT)
        conclude(&summaries.merged);
    else
        post_to(tree_parent(), (struct msg){.kind = MSG_SUMMARY}, META_OF(&summaries.round),
                PAYLOAD_OF(&summaries.merged));
}

static void begin_round(const struct probe *probe) {
    post_down((struct msg){.kind = MSG_PROBE}, NO_META, PAYLOAD_OF(probe));
    summaries.round = probe->round;
    telemetry.imbalance = probe->imbalance;
    summaries.awaited = tree_children();
    summaries.merged = summarise_rank();
    pass_up_if_complete();
}

void summaries_tick(void) {
    if (rt.now < summaries_due)
        return;
    summaries_due = UINT64_MAX;
    begin_round(&(struct probe){summaries.round + 1, telemetry.imbalance});
}

void summaries_receive_probe(const struct msg *m) {
    begin_round(msg_inline(m));
}

void summaries_receive(const struct msg *m) {
    /* A pause ends the round. */
    if (rt.mode != MODE_RUNNING && world.rank == ROOT)
        return;
    if (*(const uint64_t *)msg_meta(m) != summaries.round || !summaries.awaited)
        return;
    merge(&summaries.merged, msg_inline(m));
    summaries.awaited--;
    pass_up_if_complete();
}
