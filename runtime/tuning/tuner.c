#include "runtime/tuning/tuner.h"

#include "runtime/base/hints.h"

#include <math.h>

/* In seconds. */
static constexpr double TRIAL_STRETCH = 0.012;
static constexpr double ENERGY_STRETCH = 0.25;
static constexpr double WATCH_STRETCH = 0.2;
static constexpr double LONGEST_WAIT = 60; /* for the budget; a debt beyond it is written off */
static constexpr double FINE_GRAIN = 20e-6;

static constexpr double WANTED_NOISE = 0.02;
static constexpr double WELL_USED = 0.85;
/* Factors in the time of a step: against a long measurement, and against a search's estimate. */
static constexpr double CHANGE = 1.25;
static constexpr double ROUGH_CHANGE = 2;

static constexpr int MOST_PASSES = 3;
static constexpr int LASTING_ROUNDS = 2;
static constexpr int MOST_EXTENSIONS = 6;
static constexpr int LONGEST_WAIT_STEPS = 1000;
enum { LEAST_STRETCH = 3, LEAST_MARGIN = 4, MOST_STEPS = 1 << 30 };

static int way_of(unsigned effects, unsigned more, unsigned less) {
    return !!(effects & more) - !!(effects & less);
}

int tuner_first_way(unsigned effects, const struct observation *seen) {
    const int coarser = way_of(effects, TERN_MORE_GRAIN, TERN_LESS_GRAIN);
    const int overlap = way_of(effects, TERN_MORE_OVERLAP, TERN_LESS_OVERLAP);
    const int leaner = way_of(effects, TERN_LESS_MEMORY, TERN_MORE_MEMORY);
    const bool waiting = seen->busy < WELL_USED;
    if (coarser && seen->grain < FINE_GRAIN)
        return coarser;
    if (waiting && (overlap || coarser))
        return overlap ? overlap : -coarser;
    if (leaner || coarser)
        return leaner ? leaner : coarser;
    return overlap ? -overlap : 1;
}

static void tell(struct tuner *t, enum news_kind kind, int64_t value, double ratio) {
    t->news[t->news_count++] =
        (struct news){kind, t->knob, t->search.trials, value, 1 - ratio, t->reason};
}

/* Begins on the next knob after `t->knob`, in this pass or another, or ends the search. */
static void take_next_knob(struct tuner *t, const struct observation *seen) {
    do {
        if (++t->knob == MOST_KNOBS) {
            t->searching = t->unsettled && ++t->pass < MOST_PASSES;
            t->unsettled = false;
            t->knob = 0;
            t->reason = "another knob has changed";
        }
    } while (t->searching && !t->knobs[t->knob]);
    if (!t->searching)
        return;
    const tern_knob_ *knob = t->knobs[t->knob];
    const struct range range = {knob->least, knob->most, tuner_first_way(knob->effects, seen),
                                way_of(knob->effects, TERN_MORE_MEMORY, TERN_LESS_MEMORY)};
    search_begin(&t->search, range, t->values[t->knob]);
    t->knob_ratio = 1;
    tell(t, NEWS_SEARCHING, t->search.best, 1);
}

static void search_anew(struct tuner *t, const struct observation *seen) {
    t->searching = true;
    t->reason = t->cause;
    t->cause = nullptr;
    t->knob = NO_KNOB;
    t->pass = t->odd_rounds = 0;
    t->unsettled = false;
    t->ratio = 1;
    t->expected = t->usual = 0;
    take_next_knob(t, seen);
}

static bool follows_another_knob(const struct tuner *t) {
    for (int i = 0; i < t->knob; i++)
        if (t->knobs[i])
            return true;
    return false;
}

static void judge_trial(struct tuner *t, const struct timing *timing) {
    const double *costs = t->for_energy ? timing->joules : timing->seconds;
    const double ratio = costs[DURING] / search_reference(costs);
    t->pace = search_reference(timing->seconds);
    t->expected = t->expected > 0 ? t->expected : t->pace;
    const uint64_t steps = timing->given_up_after ? timing->given_up_after : t->plan.stretch;
    t->credit -= (ratio - 1) * t->pace * (double)steps;
    search_learn(&t->search, t->plan.value, costs);
    tell(t, NEWS_TRIED, t->plan.value, ratio);
    if (t->search.best != t->plan.value)
        return;
    t->values[t->knob] = t->plan.value;
    t->expected *= timing->seconds[DURING] / t->pace;
    t->pace = timing->seconds[DURING];
    t->knob_ratio *= ratio;
    t->ratio *= ratio;
    t->unsettled |= follows_another_knob(t);
    tell(t, NEWS_IMPROVED, t->plan.value, t->knob_ratio);
}

/* A change lasts if it shows in every stretch of some rounds in a row. */
static void watch(struct tuner *t, const double seconds[STRETCHES]) {
    const double least = fmin(seconds[BEFORE], fmin(seconds[DURING], seconds[AFTER]));
    const double most = fmax(seconds[BEFORE], fmax(seconds[DURING], seconds[AFTER]));
    t->pace = seconds[BEFORE] + seconds[DURING] + seconds[AFTER] - least - most;
    const bool known = t->usual > 0;
    const double usual = known ? t->usual : t->expected;
    const double factor = known ? CHANGE : ROUGH_CHANGE;
    const int way = (least > usual * factor) - (most < usual / factor);
    t->odd_rounds = way + (way * t->odd_rounds > 0 ? t->odd_rounds : 0);
    if (!way && !known)
        t->usual = t->pace;
    if (way * t->odd_rounds >= LASTING_ROUNDS)
        t->cause = way > 0 ? "steps have become slower" : "steps have become quicker";
}

static bool is_measured(const struct tuner *t, const struct timing *timing) {
    bool measured = timing->measured;
    for (enum stretch i = 0; t->for_energy && t->searching && i < STRETCHES; i++)
        measured &= timing->joules[i] > 0 && isfinite(timing->joules[i]);
    return measured;
}

static void take_in(struct tuner *t, const struct timing *timing) {
    if (!is_measured(t, timing)) {
        t->least_stretch = MIN_OF(2 * t->plan.stretch, MOST_STEPS);
        return;
    }
    t->least_stretch -= t->least_stretch / 16;
    if (t->searching)
        judge_trial(t, timing);
    else
        watch(t, timing->seconds);
}

/* The share of the time that trials may lose. A search that pays may spend half of its gain. */
static double income(const struct tuner *t) {
    return t->budget + (t->searching ? fmax(1 - t->ratio, 0) / 2 : 0);
}

static uint64_t steps_in(const struct tuner *t, double seconds) {
    return t->pace > 0 ? (uint64_t)fmin(ceil(seconds / t->pace), MOST_STEPS) : 0;
}

/* Longer stretches even out noise, but a young job can't afford them. */
static double stretch_seconds(const struct tuner *t) {
    if (!t->searching)
        return fmax(WATCH_STRETCH, t->pause / t->budget);
    const double least = t->for_energy ? ENERGY_STRETCH : TRIAL_STRETCH;
    const double wanted = least * fmin(pow(search_noise(&t->search) / WANTED_NOISE, 2), 16);
    return fmax(least, fmin(wanted, t->age / 50));
}

static struct plan plan_round(struct tuner *t, const struct observation *seen) {
    struct plan plan = {.knob = NO_KNOB};
    while (t->searching && !search_next(&t->search, &plan.value)) {
        tell(t, NEWS_SETTLED, t->search.best, t->knob_ratio);
        take_next_knob(t, seen);
    }
    plan.stretch = steps_in(t, stretch_seconds(t));
    plan.stretch = MAX_OF(plan.stretch, MAX_OF(t->least_stretch, LEAST_STRETCH));
    plan.margin = MAX_OF(t->lag, LEAST_MARGIN + plan.stretch / 16);
    if (t->searching) {
        plan.knob = t->knob;
        t->credit = fmax(t->credit, -income(t) * fmax(LONGEST_WAIT, LONGEST_WAIT_STEPS * t->pace));
        const double stretch = (double)plan.stretch * t->pace;
        const double needed = search_risk(&t->search, plan.value) * stretch;
        plan.wait = steps_in(t, fmax((needed - t->credit) / income(t) - stretch, 0));
    }
    return plan;
}

struct plan tuner_advance(struct tuner *t, const struct observation *seen) {
    const struct timing *timing = &seen->timing;
    t->news_count = 0;
    /* A single long pause was most likely shared with another controller. */
    t->credit -= t->pause > 0 ? fmin(seen->pause, 2 * t->pause) : seen->pause;
    t->pause = seen->pause;
    if (timing->unfinished && !t->cause && t->extensions++ < MOST_EXTENSIONS) {
        t->lag = MIN_OF(2 * MAX_OF(t->lag, t->plan.margin), MOST_STEPS);
        return (struct plan){.extends = true, .margin = t->lag};
    }
    t->lag = timing->unfinished ? 0 : t->lag - t->lag / 8;
    t->extensions = 0;
    t->age += seen->elapsed;
    t->credit += seen->elapsed * income(t);
    t->pace = timing->pace > 0 ? timing->pace : t->pace;
    if (t->plan.stretch && !t->cause && !timing->unfinished)
        take_in(t, timing);
    if (t->cause)
        search_anew(t, seen);
    t->plan = plan_round(t, seen);
    return t->plan;
}

double tuner_settled_pace(const struct tuner *t) {
    if (t->searching || t->cause)
        return 0;
    return t->usual > 0 ? t->usual : t->expected;
}
