/* The parts of refine, and refine as the last step of other strategies. */
#ifndef LB_REFINE_H
#define LB_REFINE_H

#include "lb/placement.h"

/* As lb_refine, but content once no rank takes longer than `enough` seconds. `to` may hold any
 * allowed placement; objects that are away from their rank in it are the first to move. */
bool lb_refine_until(const tern_lb_problem *problem, int32_t *to, double enough);

/* Attempts to bring every rank under a time limit, each from the same starting placement. */
typedef struct lb_repack lb_repack;

typedef struct lb_attempt {
    const lb_placement *placement; /* nullptr if it failed; valid until the next attempt */
    double cost;                   /* of the moves, by lb_move_cost */
    size_t evictions;              /* times that a rank had to make room for an object */
} lb_attempt;

lb_repack *lb_repack_new(const lb_placement *start);
void lb_repack_free(lb_repack *repack);
lb_attempt lb_repack_under(lb_repack *repack, double limit);

/* Of getting from the start to a placement, and of moving every object that can move. */
double lb_repack_cost(const lb_repack *repack, const lb_placement *placement);
double lb_repack_total_cost(const lb_repack *repack);

/* Relieves the slowest rank by single moves and swaps, for a bounded time, until none helps or it
 * takes at most `enough` seconds. */
void lb_swap_down(lb_placement *placement, double enough);

/* The heart of greedy. If an object finds no rank with memory for it, nothing changes and `dealt`
 * is false. Returns false if memory ran out. */
bool lb_deal(lb_placement *placement, bool *dealt);

#endif
