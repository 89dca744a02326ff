/* tern-bench-plan: the strategies alone, with no runtime. Any failure ends the program. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include "common/fail.h"
#include "common/memory.h"
#include "lb/case.h"
#include "lb/trial.h"

typedef struct settings {
    const char *data; /* NULL if there is none */
    bool quick;
} settings;

void bench_recorded(const settings *s);
void bench_mesh(const settings *s);
void bench_refine(const settings *s);
void bench_diffuse(const settings *s);

/* Formats into storage that lasts for the next few calls. */
__attribute__((format(printf, 1, 2))) const char *words(const char *format, ...);

/* Prints a line. A target is an upper limit; NAN for none, and as a value for a skipped case. */
void report(const char *name, double value, const char *unit, double target, const char *note);

/* With the shortest time of some repeats. `to` gets the plan, unless it is NULL. */
lb_trial best_trial(const tern_lb_problem *problem, lb_planner *plan, int repeats, int32_t *to);

static inline double imbalance(const lb_trial *trial) {
    return lb_over_mean(&trial->after, trial->after.max);
}

#endif
