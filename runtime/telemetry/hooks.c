#include "runtime/telemetry/hooks.h"

#include "runtime/registry.h"
#include "runtime/report/meter.h"
#include "runtime/telemetry/capacity.h"
#include "runtime/telemetry/edges.h"
#include "runtime/telemetry/summary.h"

enum { LONG_MICROSECONDS = 250, STEPS_REMEMBERED = 4 };

struct telemetry telemetry;

void telemetry_open(void) {
    rt.now = clock_ticks();
    telemetry = (struct telemetry){
        .entries = memory_zeroed(registry.entry_count, sizeof *telemetry.entries),
        .long_ticks = clock_us(LONG_MICROSECONDS),
        .until_edge = 1,
        .work_of_a_tick = clock_tick_seconds,
        .began = rt.now,
        .imbalance = 1,
        .large_size = MSG_INLINE + 1,
    };
    capacity_open();
    summaries_open();
}

void telemetry_close(void) {
    capacity_close();
    edges_close();
    free(telemetry.entries);
    telemetry = (struct telemetry){};
}

uint64_t telemetry_own_part(uint64_t ticks) {
    const uint64_t waited = capacity_newly_waited();
    rt.now = clock_ticks(); /* asking takes a microsecond, which is not the next handler's */
    /* A thread that changes cores may see the clock step back. */
    if ((int64_t)ticks < 0)
        return 0;
    telemetry.starved += rt.mode == MODE_RUNNING ? MIN_OF(waited, ticks) : 0;
    return ticks - MIN_OF(waited, ticks);
}

struct entry_totals telemetry_all_entries(void) {
    struct entry_totals all = {};
    for (size_t i = 0; i < registry.entry_count; i++) {
        all.ticks += telemetry.entries[i].ticks;
        all.calls += telemetry.entries[i].calls;
    }
    return all;
}

void telemetry_count_rare(tern_ref to, size_t bytes) {
    meter_sent(to, bytes, 1);
}

void telemetry_set_tracing(bool on) {
    telemetry.tracing = on;
    telemetry.large_size = on ? 0 : MSG_INLINE + 1;
    edges_recount();
}

void telemetry_count_balancing_step(void) {
    telemetry.balancing_steps++;
}

uint64_t telemetry_step(void) {
    return telemetry.step;
}

uint64_t telemetry_objects(void) {
    size_t count = 0;
    TABLE_EACH (row, &directory.live) {
        count += ((const struct collection *)row->value.pointer)->members.count;
    }
    return count;
}

void telemetry_join(const struct object *object) {
    telemetry.unborn += object->flags & OBJECT_UNBORN;
    if (object->flags & OBJECT_STEPPING) {
        telemetry.steppers++;
        telemetry.step = MAX_OF(telemetry.step, object->steps);
        telemetry.step_work += object->load;
    }
}

void telemetry_leave(const struct object *object) {
    telemetry.unborn -= object->flags & OBJECT_UNBORN;
    if (object->flags & OBJECT_STEPPING)
        telemetry.step_work = --telemetry.steppers ? telemetry.step_work - object->load : 0;
}

void telemetry_set_load(struct object *object, float load) {
    if (object->flags & OBJECT_STEPPING)
        telemetry.step_work += (double)load - object->load;
    object->load = load;
}

/* A load is the mean of the steps since the last balancing step, fading after a few. */
void telemetry_step_ended(struct object *object) {
    static const float weights[STEPS_REMEMBERED] = {1.0F, 1.0F / 2, 1.0F / 3, 1.0F / 4};
    const double work = (double)(int64_t)object->ticks * telemetry.work_of_a_tick;
    const bool first = !(object->flags & OBJECT_STEPPING);
    if (unlikely(first)) {
        object->flags |= OBJECT_STEPPING;
        telemetry_join(object);
    }
    if (likely(!(object->flags & (OBJECT_OWN_LOAD | OBJECT_UNMEASURED)))) {
        const float change =
            weights[MIN_OF(object->samples, STEPS_REMEMBERED - 1)] * ((float)work - object->load);
        if (likely(object->samples))
            object->trend += weights[STEPS_REMEMBERED - 1] * (change - object->trend);
        telemetry_set_load(object, object->load + change);
    }
    /* The first step includes the set-up, so the second replaces it. */
    object->samples = (uint16_t)(object->samples + (!first && object->samples < UINT16_MAX));
    object->ticks = 0;
    object->steps++;
    telemetry.marks++;
    telemetry.marked_work += work;
    telemetry.largest = MAX_OF(telemetry.largest, (double)object->load);
    telemetry.step = MAX_OF(telemetry.step, object->steps);
}

double tern_load(void) {
    require_context("tern_load", IN_HANDLER);
    return rt.object->flags & (OBJECT_STEPPING | OBJECT_OWN_LOAD)
               ? rt.object->load
               : (double)rt.object->ticks * telemetry.work_of_a_tick;
}

void tern_set_load(double seconds) {
    require_context("tern_set_load", IN_HANDLER);
    if (!(seconds >= 0 && seconds <= 1e18))
        fail("tern_set_load: the load is %g, and must be from 0 to 1e18", seconds);
    rt.object->flags |= OBJECT_OWN_LOAD;
    rt.object->trend = 0;
    telemetry_set_load(rt.object, (float)seconds);
}

void tern_reset_load(void) {
    require_context("tern_reset_load", IN_HANDLER);
    struct object *object = rt.object;
    object->flags &= (uint8_t)~OBJECT_OWN_LOAD;
    object->ticks = 0;
    object->samples = 0;
    object->trend = 0;
    telemetry_set_load(object, 0);
    rt.after |= AFTER_UNMEASURED;
}

void tern_measure(bool on) {
    require_context("tern_measure", IN_HANDLER);
    rt.object->flags =
        (uint8_t)((rt.object->flags & ~OBJECT_UNMEASURED) | (on ? 0 : OBJECT_UNMEASURED));
}
