#include "runtime/tuning/laps.h"

#include "runtime/base/hints.h"

#include <math.h>

/* For this many steps' time nobody has read in the stretches, when all have left them. */
static constexpr double QUIET_STEPS = 1.5;

/* A trial is given up once it has taken this many times as long as the stretch before it. */
static constexpr double OVERRUN = 3;

static void keep_later(struct stamp *stamp, struct stamp other) {
    if (stamp->made && other.made)
        *stamp =
            (struct stamp){true, MAX_OF(stamp->step, other.step), MAX_OF(stamp->time, other.time)};
    else if (other.made)
        *stamp = other;
}

/* 0 if it can't be told. */
static double pace_between(struct stamp from, struct stamp to) {
    return from.made && to.made && to.step > from.step && to.time > from.time
               ? (to.time - from.time) / (double)(to.step - from.step)
               : 0;
}

const struct stamp *laps_note(struct laps *laps, struct course course, uint64_t step, double time) {
    const struct stamp now = {true, step, time};
    /* An object that marks no steps says nothing about their pace. */
    if (!laps->opening.step)
        laps->opening = now;
    keep_later(&laps->latest, now);
    const uint64_t offset = step - course.first;
    if (offset >= STRETCHES * course.stretch)
        return nullptr;
    struct stamp *stamps =
        offset % course.stretch < course_head(course.stretch) ? laps->heads : laps->bodies;
    keep_later(&stamps[offset / course.stretch], now);
    if (course.trial && offset / course.stretch == DURING) {
        const double usual = pace_between(laps->heads[BEFORE], laps->bodies[BEFORE]);
        laps->overrun |= usual > 0 && time - laps->bodies[BEFORE].time >
                                          OVERRUN * usual * (double)course.stretch;
    }
    return &stamps[offset / course.stretch];
}

void laps_merge(struct laps *into, const struct laps *from) {
    if (from->opening.step > into->opening.step)
        into->opening = from->opening;
    keep_later(&into->latest, from->latest);
    into->overrun |= from->overrun;
    for (enum stretch i = 0; i < STRETCHES; i++) {
        keep_later(&into->heads[i], from->heads[i]);
        keep_later(&into->bodies[i], from->bodies[i]);
        into->watts[i] += from->watts[i];
    }
}

/* The first stretch stands in for the last, which never came. */
static struct timing timing_of_overrun(const struct laps *laps) {
    const double usual = pace_between(laps->heads[BEFORE], laps->bodies[BEFORE]);
    const double tried = pace_between(laps->bodies[BEFORE], laps->latest);
    struct timing timing = {.measured = usual > 0,
                            .seconds = {usual, MAX_OF(tried, OVERRUN * usual), usual},
                            .given_up_after = laps->latest.step - laps->bodies[BEFORE].step,
                            .pace = usual};
    for (enum stretch i = 0; i < STRETCHES; i++)
        timing.joules[i] = timing.seconds[i] * laps->watts[BEFORE];
    return timing;
}

struct timing laps_timing(const struct laps *laps) {
    if (laps->overrun)
        return timing_of_overrun(laps);
    struct timing timing = {.measured = true, .pace = pace_between(laps->opening, laps->latest)};
    struct stamp last = {};
    for (enum stretch i = 0; i < STRETCHES; i++) {
        timing.seconds[i] = pace_between(laps->heads[i], laps->bodies[i]);
        timing.joules[i] = timing.seconds[i] * laps->watts[i];
        timing.measured &= timing.seconds[i] > 0;
        keep_later(&last, laps->heads[i]);
        keep_later(&last, laps->bodies[i]);
    }
    /* A far quicker value may be over before its power is sampled, which then hardly matters. */
    if (isnan(timing.joules[DURING]) && OVERRUN * timing.seconds[DURING] < timing.seconds[BEFORE])
        timing.joules[DURING] = timing.seconds[DURING] * laps->watts[BEFORE];
    const double pace = timing.seconds[AFTER] > 0 ? timing.seconds[AFTER] : timing.pace;
    timing.unfinished = last.made && laps->latest.time - last.time < QUIET_STEPS * pace;
    return timing;
}
