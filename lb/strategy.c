#include "lb/strategy.h"

#include <string.h>

const lb_strategy lb_strategies[] = {
    {"greedy", "places every object afresh, largest first", lb_greedy, false, false},
    {"refine", "relieves overloaded ranks, moving few bytes", lb_refine, false, false},
    {"graph", "keeps objects that talk on one rank or host", lb_graph, true, false},
    {"diffuse", "plans on all ranks at once, for very large jobs", lb_diffuse_simulated, false,
     true},
    {"spread", "deals neighbours to different ranks, for loads that move", lb_spread, false, false},
    {"rotate", "moves every object to the next rank, for tests", lb_rotate, false, false},
};
const size_t lb_strategy_count = sizeof lb_strategies / sizeof *lb_strategies;

const lb_strategy *lb_strategy_named(const char *name) {
    for (size_t i = 0; i < lb_strategy_count; i++)
        if (strcmp(lb_strategies[i].name, name) == 0)
            return &lb_strategies[i];
    return NULL;
}

void lb_present_placement(const tern_lb_problem *problem, int32_t *to) {
    for (size_t i = 0; i < problem->object_count; i++)
        to[i] = problem->objects[i].rank;
}
