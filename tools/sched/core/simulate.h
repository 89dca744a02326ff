/* Runs a trace through plan_decide on a model of the machine; docs/sched.md states the model. */
#ifndef TOOLS_SCHED_CORE_SIMULATE_H
#define TOOLS_SCHED_CORE_SIMULATE_H

#include "tools/sched/core/swf.h"

#include <stdint.h>

struct model {
    double shrink, grow;              /* a job runs on 1/shrink to `grow` times its recorded size */
    double least_gain, greatest_gain; /* of speed when that size doubles: above 1, and at most 2 */
    bool strict;                      /* a job is no more efficient below its recorded size */
    double resize_seconds;
    uint64_t seed;
};

extern const struct model DEFAULT_MODEL;

/* A job's speed on `size` cores, where it is 1 on `recorded` and `gain` on twice that. */
double model_speed(const struct model *model, double gain, int recorded, int size);

struct scenario {
    bool backfill;
    double malleable; /* the share of the jobs */
};

/* Times are in seconds. */
struct service {
    double mean_wait, longest_wait, mean_turnaround, mean_slowdown, makespan, utilisation;
    size_t resizes;
};

struct service simulate(const struct swf *trace, const struct model *model,
                        struct scenario scenario);

#endif
