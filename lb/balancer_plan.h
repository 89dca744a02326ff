/* Running a strategy over the paused job. Each call is collective, and fills `to`, which holds this
 * rank for each of its objects, with their next ranks. */
#ifndef LB_BALANCER_PLAN_H
#define LB_BALANCER_PLAN_H

#include "lb/strategy.h"
#include "runtime/controller.h"

/* This rank's part of the problem. */
struct local_problem {
    const struct inventory *inventory;
    tern_lb_object *objects;
    tern_lb_rank rank;
};

/* A built-in strategy, or the program's. */
struct planner {
    const char *name;
    const lb_strategy *built_in;
    tern_lb_strategy *own;
};

void balancer_plan(const struct planner *planner, const struct local_problem *local, int32_t *to);

#endif
