/* The built-in strategies, and how a plan is judged.
 *
 * A problem has at most LB_MAX_OBJECTS objects, finite loads that are not negative, and a rank with
 * capacity. Memory limits outrank vacating: an object that no rank has room for stays. */
#ifndef LB_STRATEGY_H
#define LB_STRATEGY_H

#include "lb/error.h"
#include "tern/balance.h"

#define LB_MAX_OBJECTS INT32_MAX

/* As tern_lb_strategy, and deterministic. False if memory ran out; `to` is then meaningless. */
typedef bool lb_planner(const tern_lb_problem *problem, int32_t *to);

lb_planner lb_greedy, lb_refine, lb_graph, lb_spread, lb_rotate;
lb_planner lb_diffuse_simulated;

typedef struct lb_strategy {
    const char *name;
    const char *summary;
    lb_planner *plan;
    bool uses_edges;
    bool distributed;  /* `plan` only simulates it: a job runs lb/diffuse.h on every rank */
    const char *lacks; /* why a user who asks for it is refused in this build, or nullptr */
} lb_strategy;

extern const lb_strategy lb_strategies[];
extern const size_t lb_strategy_count;

/* nullptr if there is none of that name. */
const lb_strategy *lb_strategy_named(const char *name);

/* Fills `to` with each object's present rank, as a strategy expects it. */
void lb_present_placement(const tern_lb_problem *problem, int32_t *to);

/* Times are in seconds, over the ranks that have capacity. */
typedef struct lb_measures {
    double max;
    double mean;  /* all load over all capacity */
    double bound; /* no placement has a lower max */
    size_t moved;
    uint64_t moved_bytes;
    size_t stranded; /* objects on ranks without capacity; they count in mean, not in max */
    double traffic, off_rank, off_host; /* bytes on edges */
} lb_measures;

/* Measures a plan that passes lb_check_plan, or with nullptr the present placement. False if memory
 * ran out. */
bool lb_measure(const tern_lb_problem *problem, const int32_t *to, lb_measures *measures);

/* A time as a multiple of the mean; 1 where there is no load. */
double lb_over_mean(const lb_measures *measures, double time);

/* Whether a plan names real ranks, leaves pinned objects, vacates ranks without capacity, and
 * takes no rank past its memory limit (or further past it). */
bool lb_check_plan(const tern_lb_problem *problem, const int32_t *to, lb_error *error);

#endif
