/* Runs a strategy on a problem, checks its plan, and measures it. */
#ifndef LB_TRIAL_H
#define LB_TRIAL_H

#include "lb/strategy.h"

typedef struct lb_trial {
    lb_measures after;
    double seconds; /* of planning, by the wall clock */
} lb_trial;

/* `to` gets the plan. False if memory ran out or the plan is not allowed. */
bool lb_try(const tern_lb_problem *problem, lb_planner *plan, int32_t *to, lb_trial *trial,
            lb_error *error);

#endif
