/* graph: compares the present placement, a mended one and a fresh partition, and takes the nearest
 * of them that is balanced and has about the least traffic. */
#include "lb/graph/graph.h"

#include "lb/refine.h"
#include "lb/strategy.h"

/* Above the mean: what annealing aims at, and what counts as balanced. */
static constexpr double AIM = 0.025;
static constexpr double BALANCED = 0.029;

/* How much more traffic is borne to move fewer objects. */
static constexpr double TRAFFIC_SLACK = 0.07;

/* Without METIS the meta-balancer still has a use for the first two. */
#ifdef TERN_WITHOUT_METIS
enum { PRESENT, MENDED, CANDIDATES };
#else
enum { PRESENT, MENDED, FRESH, CANDIDATES };
#endif

typedef struct candidate {
    lb_placement placement;
    bool allowed;
    double time, traffic, move_cost;
} candidate;

/* Whatever imbalance annealing leaves is removed without regard to traffic. */
static bool mend(lb_placement *placement, const lb_adjacency *graph) {
    if (!lb_evacuate(placement))
        return false;
    const double balanced = lb_time_within(placement, BALANCED);
    return lb_anneal(placement, graph, lb_time_within(placement, AIM), balanced) &&
           lb_refine_until(placement->problem, placement->to, balanced);
}

/* A fresh partition can leave a rank fuller than memory allows, or than it was. */
static bool judge(candidate *c, const lb_placement *start, const lb_adjacency *graph) {
    const tern_lb_problem *problem = start->problem;
    lb_placement now;
    if (!lb_placement_init(&now, problem, c->placement.to))
        return false;
    c->allowed = !lb_overfills(&now, start);
    c->time = lb_max_time(&now);
    c->traffic = lb_traffic(&now, graph);
    for (size_t i = 0; i < problem->object_count; i++)
        if (now.to[i] != problem->objects[i].rank)
            c->move_cost += lb_move_cost(&problem->objects[i]);
    lb_placement_free(&now);
    return true;
}

static const candidate *choose(const candidate *candidates, double balanced) {
    const candidate *end = candidates + CANDIDATES;
    const candidate *best = candidates;
    for (const candidate *c = candidates; c < end; c++)
        if (c->allowed && c->time < best->time)
            best = c;
    /* Where objects are too coarse for `balanced`, what is nearly as good as the best will do. */
    const double enough = best->time <= balanced ? balanced : best->time * 1.005;
    for (const candidate *c = candidates; c < end; c++)
        if (c->allowed && c->time <= enough && c->traffic < best->traffic)
            best = c;
    const double bearable = best->traffic * (1 + TRAFFIC_SLACK);
    for (const candidate *c = candidates; c < end; c++)
        if (c->allowed && c->time <= enough && c->traffic <= bearable &&
            c->move_cost < best->move_cost)
            best = c;
    return best;
}

static bool plan_from(lb_placement *start, const lb_adjacency *graph) {
    candidate candidates[CANDIDATES] = {};
    bool ok = true;
    for (size_t i = 0; ok && i < CANDIDATES; i++) {
        lb_placement *placement = &candidates[i].placement;
        ok = lb_placement_clone(placement, start);
#ifndef TERN_WITHOUT_METIS
        if (ok && i == FRESH && lb_can_bisect(start->problem, graph))
            ok = lb_partition(placement, graph);
#endif
        ok = ok && (i == PRESENT || mend(placement, graph)) && judge(&candidates[i], start, graph);
    }
    if (ok)
        lb_placement_assign(start, &choose(candidates, lb_time_within(start, BALANCED))->placement);
    for (size_t i = 0; i < CANDIDATES; i++)
        lb_placement_free_clone(&candidates[i].placement);
    return ok;
}

bool lb_graph(const tern_lb_problem *problem, int32_t *to) {
    lb_adjacency graph;
    lb_placement start = {};
    bool ok = lb_adjacency_init(&graph, problem);
    if (ok && graph.link_count == 0)
        ok = lb_refine(problem, to);
    else if (ok)
        ok = lb_placement_init(&start, problem, to) && lb_evacuate(&start) &&
             plan_from(&start, &graph);
    lb_placement_free(&start);
    lb_adjacency_free(&graph);
    return ok;
}
