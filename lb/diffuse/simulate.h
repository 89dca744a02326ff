/* Runs diffuse for all ranks in one process, passing its messages from round to round. */
#ifndef LB_DIFFUSE_SIMULATE_H
#define LB_DIFFUSE_SIMULATE_H

#include "tern/balance.h"

typedef struct lb_simulation {
    /* Optional: a clock, and an array to which each rank's planning time is added. */
    double (*clock)(void);
    double *seconds;
    bool reverse; /* run ranks, and hand their messages over, from the highest down */

    size_t rounds;       /* exchanges of messages */
    size_t most_traffic; /* bytes that any one rank sent and received in all */
    size_t most_memory;  /* bytes of any one rank's state and messages in a round */
} lb_simulation;

/* False if memory ran out. */
bool lb_simulate_diffuse(const tern_lb_problem *problem, int32_t *to, lb_simulation *simulation);

#endif
