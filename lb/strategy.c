#include "lb/strategy.h"

#include <string.h>

#ifdef TERN_WITHOUT_METIS
#define GRAPH_LACKS "the graph strategy needs METIS, and this Tern was built without it"
#else
#define GRAPH_LACKS nullptr
#endif

const lb_strategy lb_strategies[] = {
    {"greedy", "places every object afresh, largest first", .plan = lb_greedy},
    {"refine", "relieves overloaded ranks, moving few bytes", .plan = lb_refine},
    {"graph", "keeps objects that talk on one rank or host", .plan = lb_graph, .uses_edges = true,
     .lacks = GRAPH_LACKS},
    {"diffuse", "plans on all ranks at once, for very large jobs", .plan = lb_diffuse_simulated,
     .distributed = true},
    {"spread", "deals neighbours to different ranks, for loads that move", .plan = lb_spread},
    {"rotate", "moves every object to the next rank, for tests", .plan = lb_rotate},
};
const size_t lb_strategy_count = sizeof lb_strategies / sizeof *lb_strategies;

const lb_strategy *lb_strategy_named(const char *name) {
    for (size_t i = 0; i < lb_strategy_count; i++)
        if (strcmp(lb_strategies[i].name, name) == 0)
            return &lb_strategies[i];
    return nullptr;
}

void lb_present_placement(const tern_lb_problem *problem, int32_t *to) {
    for (size_t i = 0; i < problem->object_count; i++)
        to[i] = problem->objects[i].rank;
}
