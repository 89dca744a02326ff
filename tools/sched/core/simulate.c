#include "tools/sched/core/simulate.h"

#include "tools/sched/core/plan.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

const struct model DEFAULT_MODEL = {
    .shrink = 2, .grow = 2, .least_gain = 1.4, .greatest_gain = 1.9, .resize_seconds = 1};

/* In a slowdown, shorter jobs count as this long, as is usual. */
static constexpr double SHORTEST_SECONDS = 10;

/* The policy sees `demand` alone. */
struct actor {
    struct demand demand;
    const struct swf_job *recorded;
    double gain;
    double resumes, ends; /* it computes between these */
};

struct world {
    const struct model *model;
    struct demand **present;
    size_t count;
    double now;
    struct service sums;
};

static struct actor *actor_of(struct demand *demand) {
    return (struct actor *)demand;
}

/* By Amdahl's law, with the serial fraction that gives the gain. */
static double amdahl_efficiency(double gain, int recorded, int size) {
    const double serial = (2 - gain) / (gain * (2.0 * recorded - 1) - 2.0 * (recorded - 1));
    return 1 / (1 + serial * (size - 1));
}

static double model_efficiency(const struct model *model, double gain, int recorded, int size) {
    return amdahl_efficiency(gain, recorded, model->strict && size < recorded ? recorded : size);
}

double model_speed(const struct model *model, double gain, int recorded, int size) {
    return size * model_efficiency(model, gain, recorded, size) /
           (recorded * amdahl_efficiency(gain, recorded, recorded));
}

/* From 0 up to 1, and the same for a job in every scenario. */
static double draw(const struct model *model, uint64_t job, uint64_t purpose) {
    const uint64_t key[] = {job, purpose};
    return ldexp((double)(XXH3_64bits_withSeed(key, sizeof key, model->seed) >> 11), -53);
}

static void arrive(struct world *world, const struct swf *trace, size_t index, double malleable) {
    const struct model *model = world->model;
    const struct swf_job *job = &trace->jobs[index];
    struct actor *actor = must(malloc(sizeof *actor));
    *actor =
        (struct actor){.demand = {.least = job->size,
                                  .wanted = job->size,
                                  .greatest = job->size,
                                  .work = job->estimate * job->size,
                                  .efficiency = 1},
                       .recorded = job,
                       .gain = model->least_gain +
                               draw(model, index, 0) * (model->greatest_gain - model->least_gain),
                       .ends = INFINITY};
    if (draw(model, index, 1) < malleable) {
        actor->demand.kind = MALLEABLE;
        actor->demand.least = (int)ceil(job->size / model->shrink);
        actor->demand.greatest = (int)fmin(job->size * model->grow, trace->cores);
    }
    world->present[world->count++] = &actor->demand;
}

static void depart(struct world *world, struct actor *actor) {
    const double turnaround = world->now - actor->recorded->submitted;
    world->sums.mean_turnaround += turnaround;
    world->sums.mean_slowdown +=
        fmax(1, turnaround / fmax(actor->recorded->seconds, SHORTEST_SECONDS));
    free(actor);
}

/* To the next end, or to `limit` if that is sooner. */
static void advance(struct world *world, double limit) {
    const double before = world->now;
    for (size_t i = 0; i < world->count; i++)
        if (actor_of(world->present[i])->ends < limit)
            limit = actor_of(world->present[i])->ends;
    world->now = limit;
    size_t staying = 0;
    for (size_t i = 0; i < world->count; i++) {
        struct demand *job = world->present[i];
        if (job->size)
            plan_credit(job, world->now - before);
        world->sums.utilisation += job->size * (world->now - before);
        if (actor_of(job)->ends <= world->now)
            depart(world, actor_of(job));
        else
            world->present[staying++] = job;
    }
    world->count = staying;
}

/* The job has its new cores from `ready` on. */
static void set_size(struct world *world, struct actor *actor, double ready) {
    const struct model *model = world->model;
    struct demand *job = &actor->demand;
    const int recorded = actor->recorded->size;
    double left = actor->recorded->seconds;
    if (job->size) {
        const double stops = fmax(world->now, actor->resumes);
        left = (actor->ends - stops) * model_speed(model, actor->gain, recorded, job->size);
        actor->resumes = fmax(stops, ready) + model->resize_seconds;
        world->sums.resizes++;
    } else {
        const double wait = ready - actor->recorded->submitted;
        actor->resumes = ready;
        world->sums.mean_wait += wait;
        world->sums.longest_wait = fmax(world->sums.longest_wait, wait);
    }
    job->size = job->target;
    job->efficiency = model_efficiency(model, actor->gain, recorded, job->size);
    actor->ends = actor->resumes + left / model_speed(model, actor->gain, recorded, job->size);
}

/* As in the live scheduler, starts and expansions wait for the shrinks that make room. */
static void carry_out(struct world *world, double *vacated) {
    for (size_t i = 0; i < world->count; i++) {
        if (world->present[i]->target < world->present[i]->size) {
            set_size(world, actor_of(world->present[i]), world->now);
            *vacated = world->now + world->model->resize_seconds;
        }
    }
    for (size_t i = 0; i < world->count; i++)
        if (world->present[i]->target > world->present[i]->size)
            set_size(world, actor_of(world->present[i]), fmax(world->now, *vacated));
}

/* Where rigid jobs start in order, none matters while an earlier one waits. Such a queue can grow
 * without end, so the rest are left in the trace. */
static bool takes_arrivals(const struct world *world, struct scenario scenario) {
    return scenario.backfill || scenario.malleable > 0 || !world->count ||
           world->present[world->count - 1]->size;
}

struct service simulate(const struct swf *trace, const struct model *model,
                        struct scenario scenario) {
    struct world world = {.model = model,
                          .present = must(calloc(trace->count, sizeof *world.present))};
    double vacated = 0;
    for (size_t next = 0; next < trace->count || world.count;) {
        advance(&world, next < trace->count && takes_arrivals(&world, scenario)
                            ? fmax(trace->jobs[next].submitted, world.now)
                            : INFINITY);
        while (next < trace->count && trace->jobs[next].submitted <= world.now &&
               takes_arrivals(&world, scenario))
            arrive(&world, trace, next++, scenario.malleable);
        plan_decide(world.present, world.count, trace->cores, scenario.backfill);
        carry_out(&world, &vacated);
    }
    free(world.present);
    struct service service = world.sums;
    service.mean_wait /= (double)trace->count;
    service.mean_turnaround /= (double)trace->count;
    service.mean_slowdown /= (double)trace->count;
    service.makespan = world.now - trace->jobs->submitted;
    service.utilisation /= service.makespan * trace->cores;
    return service;
}
