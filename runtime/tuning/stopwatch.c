#include "runtime/tuning/stopwatch.h"

#include "runtime/controller.h"
#include "runtime/telemetry/hooks.h"

#include <math.h>

/* Energy is sampled now and then, so a stretch has to span several samples. */
enum { FEWEST_SAMPLES = 4 };

struct sample {
    double joules, time;
    uint64_t number;
};

static struct {
    struct course course;
    struct laps laps;
    double origin;
    struct entry_totals handlers; /* when the round began */
    bool with_energy;
    struct sample first, latest, heads[STRETCHES], bodies[STRETCHES];
} watch;

/* What is added up over the ranks. */
struct totals {
    struct laps laps;
    double busy, handlers, elapsed, waited;
};

/* This clock stands still in a pause, so a checkpoint doesn't spoil a trial. */
static double running_time(double job_time) {
    return job_time - clock_seconds(telemetry.paused) - watch.origin;
}

void stopwatch_begin(struct course course, double pause_began, bool with_energy) {
    const struct sample now = {telemetry_reading().joules, tern_time(), 0};
    watch = (typeof(watch)){.course = course,
                            .handlers = telemetry_all_entries(),
                            .with_energy = with_energy,
                            .first = now,
                            .latest = now};
    /* The ranks leave the pause together, which sets their clocks alike. */
    watch.origin = running_time(pause_began);
}

static void note_energy(const struct stamp *stamp, double time) {
    const double joules = telemetry_reading().joules;
    if (joules != watch.latest.joules)
        watch.latest = (struct sample){joules, time, watch.latest.number + 1};
    for (enum stretch i = 0; i < STRETCHES; i++) {
        if (stamp == &watch.laps.heads[i])
            watch.heads[i] = watch.latest;
        if (stamp == &watch.laps.bodies[i])
            watch.bodies[i] = watch.latest;
    }
}

const struct laps *stopwatch_note(uint64_t step) {
    const double time = clock_seconds(rt.now - telemetry.began);
    const struct stamp *stamp = laps_note(&watch.laps, watch.course, step, running_time(time));
    if (watch.with_energy)
        note_energy(stamp, time);
    return &watch.laps;
}

static double watts_between(struct sample from, struct sample to) {
    return (to.joules - from.joules) / (to.time - from.time);
}

/* A rank that read no knob in a stretch counts with its mean over the round. */
static double watts_in(enum stretch i) {
    if (!watch.laps.heads[i].made || !watch.laps.bodies[i].made)
        return watts_between(watch.first,
                             (struct sample){telemetry_reading().joules, tern_time(), 0});
    return watch.bodies[i].number >= watch.heads[i].number + FEWEST_SAMPLES
               ? watts_between(watch.heads[i], watch.bodies[i])
               : NAN;
}

static void merge_totals(void *into, const void *from, size_t) {
    struct totals *a = into;
    const struct totals *b = from;
    laps_merge(&a->laps, &b->laps);
    a->busy += b->busy;
    a->handlers += b->handlers;
    a->elapsed += b->elapsed;
    a->waited += b->waited;
}

struct observation stopwatch_read(void) {
    const struct entry_totals handlers = telemetry_all_entries();
    struct totals totals = {watch.laps, clock_seconds(handlers.ticks - watch.handlers.ticks),
                            (double)(handlers.calls - watch.handlers.calls),
                            running_time(pause_began()), tern_time() - pause_began()};
    for (enum stretch i = 0; watch.with_energy && i < STRETCHES; i++)
        totals.laps.watts[i] = watts_in(i);
    collective_combine(&totals, sizeof totals, merge_totals);
    return (struct observation){
        .timing = laps_timing(&totals.laps),
        .elapsed = fmax(totals.elapsed / tern_ranks(), 0),
        .pause = totals.waited / tern_ranks(),
        .busy = totals.elapsed > 0 ? totals.busy / totals.elapsed : 1,
        .grain = totals.busy / fmax(totals.handlers, 1),
    };
}
