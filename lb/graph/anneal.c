/* Threshold accepting on one sum: traffic, bytes moved, and the square of each rank's overload.
 * Overload starts cheap, so that load flows through full ranks to those with room, and ends up
 * dearer than any traffic. By then, coarse objects can cross a border only by trading places. */
#include "lb/graph/graph.h"
#include "lb/random.h"

#include <math.h>

/* Prices, in units of the mean traffic of an object. Overload counts in large objects at first,
 * so that they too can move, and in mean objects at last. */
static constexpr double FIRST_THRESHOLD = 1;
static constexpr double MOVE_PRICE = 0.08;
static constexpr double FIRST_OVERLOAD_PRICE = 2;
static constexpr double LAST_OVERLOAD_PRICE = 3000;

/* Small graphs get the most sweeps, large ones as many as visit this many links. */
static constexpr double FEWEST_SWEEPS = 8;
static constexpr double MOST_SWEEPS = 250;
static constexpr double LINK_VISITS = 5e7;

/* Where balance has cost more than this share of the traffic, a small graph gets further rounds. */
static constexpr double DEAR = 0.07;
static constexpr double MOST_ROUNDS = 6;
static constexpr double ROUNDS_LINK_VISITS = 3e6;

enum {
    OFFERS = 6,
    BORDERS_A_RANK = 13 /* a prime, since neighbouring ranks are often a power of two apart */
};

/* Objects that were lately refused a move from one rank to another, and their prices then, without
 * overload. Pairs of ranks may share a border's record. */
typedef struct border {
    uint32_t object[OFFERS];
    float price[OFFERS];
    uint32_t count, next;
} border;

typedef struct annealer {
    lb_placement *placement;
    const lb_adjacency *graph;
    border *borders;
    double limit, mean_load, mean_cost;
    double threshold, overload_price;
    double spent;      /* the prices of all moves so far, without overload */
    lb_placement best; /* of those with no time over `enough` */
    double enough, least_spent;
    uint64_t random;
} annealer;

static double overload(double room) {
    const double load = lb_min(room, 0);
    return load * load;
}

static inline double price_of_load(const annealer *a, int32_t from, int32_t to, double load) {
    const double here = lb_room(a->placement, from, a->limit);
    const double there = lb_room(a->placement, to, a->limit);
    return a->overload_price *
           (overload(there - load) - overload(there) + overload(here + load) - overload(here));
}

static double price_of_move(const annealer *a, size_t id, int32_t to) {
    const tern_lb_problem *problem = a->placement->problem;
    const tern_lb_object *object = &problem->objects[id];
    const int32_t from = a->placement->to[id];
    double price = ((from == object->rank) - (to == object->rank)) * MOVE_PRICE *
                   lb_move_cost(object) / a->mean_cost;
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
    const uint64_t draw = lb_random(&a->random);
    if (degree > 0 && draw >> 28U != 0) {
        const size_t at = a->graph->first[id] + ((draw & 0xfffffffU) * degree >> 28U);
        return placement->to[a->graph->links[at].other];
    }
    if (lb_room(placement, placement->to[id], a->limit) >= 0)
        return placement->problem->objects[id].rank;
    return (int32_t)lb_random_below(&a->random, placement->problem->rank_count);
}

static border *border_between(const annealer *a, int32_t from, int32_t to) {
    return &a->borders[(size_t)from * BORDERS_A_RANK + (size_t)to % BORDERS_A_RANK];
}

static void offer(border *b, size_t id, double price) {
    uint32_t at = 0;
    while (at < b->count && b->object[at] != id)
        at++;
    if (at == OFFERS)
        at = b->next++ % OFFERS;
    b->count += at == b->count;
    b->object[at] = (uint32_t)id;
    b->price[at] = (float)price;
}

/* Swaps the object with the best of those that were refused the opposite move, if both together
 * cost less than `affordable`. */
static bool trade(annealer *a, size_t id, int32_t to, double price, double affordable) {
    lb_placement *placement = a->placement;
    const tern_lb_object *objects = placement->problem->objects;
    const int32_t from = placement->to[id];
    border *b = border_between(a, to, from);
    uint32_t best = OFFERS;
    double least = affordable - price;
    const double most_relief = a->overload_price * (overload(lb_room(placement, from, a->limit)) +
                                                    overload(lb_room(placement, to, a->limit)));
    for (uint32_t i = 0; i < b->count; i++) {
        if (b->price[i] - most_relief >= least || placement->to[b->object[i]] != to)
            continue;
        const double guess =
            b->price[i] + price_of_load(a, from, to, objects[id].load - objects[b->object[i]].load);
        if (guess < least) {
            least = guess;
            best = i;
        }
    }
    if (best == OFFERS || !lb_accepts(placement, from, b->object[best]))
        return false;
    const size_t other = b->object[best];
    placement->to[id] = to;
    const double others_price = price_of_move(a, other, from);
    placement->to[id] = from;
    least += others_price - b->price[best];
    b->price[best] = (float)others_price;
    if (price + least >= affordable)
        return false;
    lb_move(placement, id, to);
    lb_move(placement, other, from);
    a->spent += price + others_price;
    return true;
}

static void sweep(annealer *a) {
    lb_placement *placement = a->placement;
    for (size_t id = 0; id < placement->problem->object_count; id++) {
        const int32_t from = placement->to[id];
        const int32_t to = propose(a, id);
        if (to == from || !lb_movable(placement->problem, id) || !lb_accepts(placement, to, id))
            continue;
        const double price = price_of_move(a, id, to);
        const double affordable = lb_random_between(&a->random, 0, a->threshold);
        if (price + price_of_load(a, from, to, placement->problem->objects[id].load) < affordable) {
            lb_move(placement, id, to);
            a->spent += price;
        } else if (!trade(a, id, to, price, affordable)) {
            offer(border_between(a, from, to), id, price);
        }
    }
}

static void cool(annealer *a, int sweeps) {
    const double large = lb_min(lb_max(a->placement->largest, a->mean_load), 2 * a->mean_load);
    const double first_price = FIRST_OVERLOAD_PRICE / (large * large);
    const double last_price = LAST_OVERLOAD_PRICE / (a->mean_load * a->mean_load);
    for (int i = 1; i <= sweeps; i++) {
        const double progress = (double)i / sweeps;
        a->threshold = FIRST_THRESHOLD * lb_max(0, 1 - progress / 0.9);
        a->overload_price = first_price * pow(last_price / first_price, progress);
        sweep(a);
        if (a->spent < a->least_spent && lb_max_time(a->placement) <= a->enough) {
            a->least_spent = a->spent;
            lb_placement_assign(&a->best, a->placement);
        }
    }
}

static void run_rounds(annealer *a) {
    const double visits = (double)(a->placement->problem->object_count + a->graph->link_count);
    const int sweeps = (int)lb_max(FEWEST_SWEEPS, lb_min(MOST_SWEEPS, LINK_VISITS / visits));
    const int rounds = (int)lb_max(1, lb_min(MOST_ROUNDS, ROUNDS_LINK_VISITS / visits / sweeps));
    const double dear = DEAR * lb_traffic(a->placement, a->graph);
    for (int round = 0; round < rounds && a->least_spent > dear; round++)
        cool(a, sweeps);
    if (a->least_spent < INFINITY)
        lb_placement_assign(a->placement, &a->best);
}

bool lb_anneal(lb_placement *placement, const lb_adjacency *graph, double limit, double enough) {
    const tern_lb_problem *problem = placement->problem;
    const double count = (double)problem->object_count;
    annealer a = {.placement = placement,
                  .graph = graph,
                  .limit = limit,
                  .enough = enough,
                  .least_spent = INFINITY};
    for (size_t i = 0; i < problem->object_count; i++) {
        a.mean_load += problem->objects[i].load / count;
        a.mean_cost += lb_move_cost(&problem->objects[i]) / count;
    }
    if (a.mean_load <= 0)
        return true;
    a.borders = lb_zeroed_array(problem->rank_count * BORDERS_A_RANK, sizeof *a.borders);
    const bool ok = lb_placement_clone(&a.best, placement) && a.borders;
    if (ok)
        run_rounds(&a);
    lb_placement_free_clone(&a.best);
    free(a.borders);
    return ok;
}
