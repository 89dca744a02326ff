/* Judging a plan, carrying it out, and taking it back. No rank needs more than its own part. */
#ifndef LB_BALANCER_MOVES_H
#define LB_BALANCER_MOVES_H

#include "lb/balancer_plan.h"
#include "lb/meta.h"

/* Collective. Tells each rank what would come to it. */
struct meta_outlook moves_foresee(const struct local_problem *local, const int32_t *to);

/* Collective. Moves the objects of the plan that was last foreseen. */
void moves_apply(const struct local_problem *local, const int32_t *to);

/* Plans to send back what the last applied plan brought here. */
void moves_plan_return(const struct local_problem *local, int32_t *to);

void moves_close(void);

#endif
