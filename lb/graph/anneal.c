/* Threshold accepting on one sum: traffic, bytes moved, and the square of each rank's overload.
 * The square lets load flow through full ranks to those with room. Overload starts cheap, so that
 * objects can trade places, and ends up dearer than any traffic. */
#include "lb/graph/graph.h"
#include "lb/random.h"

#include <math.h>

/* Prices, in units of the mean traffic of an object. */
static const double FIRST_THRESHOLD = 0.7;
static const double MOVE_PRICE = 0.08;
static const double FIRST_OVERLOAD_PRICE = 1, LAST_OVERLOAD_PRICE = 1000;

/* Small graphs get the most sweeps, large ones as many as visit this many links. */
static const double FEWEST_SWEEPS = 8, MOST_SWEEPS = 400, LINK_VISITS = 5e7;

typedef struct annealer {
    lb_placement *placement;
    const lb_adjacency *graph;
    double limit, mean_load, mean_cost;
    double threshold, overload_price;
    uint64_t random;
} annealer;

static double overload(const annealer *a, int32_t rank, double extra) {
    const double objects = lb_max(0, extra - lb_room(a->placement, rank, a->limit)) / a->mean_load;
    return objects * objects;
}

static double price_of_move(const annealer *a, size_t id, int32_t to) {
    const tern_lb_problem *problem = a->placement->problem;
    const tern_lb_object *object = &problem->objects[id];
    const int32_t from = a->placement->to[id];
    double price = a->overload_price * (overload(a, to, object->load) - overload(a, to, 0) +
                                        overload(a, from, -object->load) - overload(a, from, 0));
    price += ((from == object->rank) - (to == object->rank)) * MOVE_PRICE * lb_move_cost(object) /
             a->mean_cost;
    for (size_t at = a->graph->first[id]; at < a->graph->first[id + 1]; at++) {
        const lb_link link = a->graph->links[at];
        const int32_t there = a->placement->to[link.other];
        price +=
            link.weight * (lb_distance(problem, to, there) - lb_distance(problem, from, there));
    }
    return price;
}

/* Mostly a neighbour's rank. Now and then its own, or any rank, for parts with no border. */
static int32_t propose(annealer *a, size_t id) {
    const lb_placement *placement = a->placement;
    const size_t degree = a->graph->first[id + 1] - a->graph->first[id];
    if (degree > 0 && lb_random_below(&a->random, 16) != 0) {
        const size_t at = a->graph->first[id] + lb_random_below(&a->random, degree);
        return placement->to[a->graph->links[at].other];
    }
    if (lb_room(placement, placement->to[id], a->limit) >= 0)
        return placement->problem->objects[id].rank;
    return (int32_t)lb_random_below(&a->random, placement->problem->rank_count);
}

static void sweep(annealer *a) {
    lb_placement *placement = a->placement;
    for (size_t id = 0; id < placement->problem->object_count; id++) {
        const int32_t to = propose(a, id);
        if (to == placement->to[id] || !lb_movable(placement->problem, id) ||
            !lb_accepts(placement, to, id))
            continue;
        if (price_of_move(a, id, to) < lb_random_between(&a->random, 0, a->threshold))
            lb_move(placement, id, to);
    }
}

void lb_anneal(lb_placement *placement, const lb_adjacency *graph, double limit) {
    const tern_lb_problem *problem = placement->problem;
    const double count = (double)problem->object_count;
    annealer a = {.placement = placement, .graph = graph, .limit = limit};
    for (size_t i = 0; i < problem->object_count; i++) {
        a.mean_load += problem->objects[i].load / count;
        a.mean_cost += lb_move_cost(&problem->objects[i]) / count;
    }
    if (a.mean_load <= 0)
        return;
    const int sweeps = (int)lb_max(
        FEWEST_SWEEPS, lb_min(MOST_SWEEPS, LINK_VISITS / (count + (double)graph->link_count)));
    for (int i = 1; i <= sweeps; i++) {
        const double progress = (double)i / sweeps;
        a.threshold = FIRST_THRESHOLD * lb_max(0, 1 - progress / 0.9);
        a.overload_price = FIRST_OVERLOAD_PRICE *
                           pow(LAST_OVERLOAD_PRICE / FIRST_OVERLOAD_PRICE, progress * progress);
        sweep(&a);
    }
}
