/* The parts of the graph strategy. */
#ifndef LB_GRAPH_GRAPH_H
#define LB_GRAPH_GRAPH_H

#include "lb/placement.h"

typedef struct lb_link {
    uint32_t other;
    float weight;
} lb_link;

/* Undirected, with repeated pairs merged and no loops. Weights average 1 over the objects. */
typedef struct lb_adjacency {
    size_t *first; /* object i has links[first[i]] up to links[first[i + 1]] */
    lb_link *links;
    size_t link_count;
} lb_adjacency;

bool lb_adjacency_init(lb_adjacency *graph, const tern_lb_problem *problem);
void lb_adjacency_free(lb_adjacency *graph);

/* What a unit of traffic costs between two ranks. */
static inline double lb_distance(const tern_lb_problem *problem, int32_t a, int32_t b) {
    return (a != b) + (problem->ranks[a].host != problem->ranks[b].host);
}

/* The sum of each pair's weight times its distance. */
double lb_traffic(const lb_placement *placement, const lb_adjacency *graph);

/* Splits `objects` in two with METIS, `fraction` of the load going to side 0. `local` is scratch,
 * one for each object of the problem, all -1 before and after. */
bool lb_bisect(const tern_lb_problem *problem, const lb_adjacency *graph, const uint32_t *objects,
               size_t count, double fraction, int32_t *local, uint8_t *side);

/* Whether METIS, with its 32-bit sums, can take the graph. */
bool lb_can_bisect(const tern_lb_problem *problem, const lb_adjacency *graph);

/* Places every movable object afresh, without regard to memory limits. */
bool lb_partition(lb_placement *placement, const lb_adjacency *graph);

/* Moves objects across the borders between ranks, to lower traffic and times over `limit`. Ends
 * with the cheapest placement on its way that had no time over `enough`, if there was one. False if
 * memory ran out. */
bool lb_anneal(lb_placement *placement, const lb_adjacency *graph, double limit, double enough);

#endif
