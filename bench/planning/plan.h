/* tern-bench-planning: the strategies alone, with no runtime. Any failure ends the program. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "common/fail.h"
#include "common/memory.h"
#include "driver/figures.h"
#include "lb/case.h"
#include "lb/trial.h"

void bench_recorded(const settings *s);
void bench_mesh(const settings *s);
void bench_refine(const settings *s);
void bench_diffuse(const settings *s);

/* With the shortest time of some repeats. `to` gets the plan, unless it is nullptr. */
lb_trial best_trial(const tern_lb_problem *problem, lb_planner *plan, int repeats, int32_t *to);

static inline double imbalance(const lb_trial *trial) {
    return lb_over_mean(&trial->after, trial->after.max);
}

#endif
