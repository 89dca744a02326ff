/* Local search for the few, coarse objects that refine's packing leaves uneven. */
#include "lb/refine.h"

#define NONE SIZE_MAX

/* Pairs of objects to look at, in all. */
static constexpr size_t MOST_EFFORT = 4000000;

typedef struct exchange {
    size_t out, in; /* `in` is NONE for a plain move */
    int32_t partner;
    double time; /* the longer of the two ranks' afterwards */
} exchange;

static double time_with(const lb_placement *p, int32_t rank, double extra) {
    return (p->ranks[rank].load + extra) / p->problem->ranks[rank].capacity;
}

static int32_t slowest_rank(const lb_placement *p) {
    int32_t slowest = LB_NOWHERE;
    for (int32_t r = 0; (size_t)r < p->problem->rank_count; r++)
        if (lb_active(p->problem, r) &&
            (slowest == LB_NOWHERE || time_with(p, r, 0) > time_with(p, slowest, 0)))
            slowest = r;
    return slowest;
}

static void consider(const lb_placement *p, exchange candidate, exchange *best) {
    static const tern_lb_object nothing = {};
    const tern_lb_object *out = &p->problem->objects[candidate.out];
    const tern_lb_object *in = candidate.in == NONE ? &nothing : &p->problem->objects[candidate.in];
    const int32_t rank = p->to[candidate.out];
    if (in->load >= out->load || candidate.partner == rank ||
        !lb_active(p->problem, candidate.partner))
        return;
    candidate.time = lb_max(time_with(p, rank, in->load - out->load),
                            time_with(p, candidate.partner, out->load - in->load));
    if (candidate.time >= best->time)
        return;
    if (out->bytes > in->bytes ? out->bytes - in->bytes <= lb_free_bytes(p, candidate.partner)
                               : in->bytes - out->bytes <= lb_free_bytes(p, rank))
        *best = candidate;
}

static void consider_all_for(const lb_placement *p, size_t out, exchange *best) {
    for (int32_t r = 0; (size_t)r < p->problem->rank_count; r++)
        consider(p, (exchange){out, NONE, r, 0}, best);
    for (size_t in = 0; in < p->problem->object_count; in++)
        if (lb_movable(p->problem, in))
            consider(p, (exchange){out, in, p->to[in], 0}, best);
}

void lb_swap_down(lb_placement *placement, double enough) {
    const tern_lb_problem *problem = placement->problem;
    for (size_t effort = 0; effort < MOST_EFFORT;) {
        const int32_t rank = slowest_rank(placement);
        const double time = time_with(placement, rank, 0);
        if (time <= enough)
            return;
        exchange best = {.out = NONE, .time = time * (1 - 1e-6)};
        for (size_t out = 0; out < problem->object_count && effort < MOST_EFFORT; out++) {
            if (placement->to[out] != rank || !lb_movable(problem, out))
                continue;
            consider_all_for(placement, out, &best);
            effort += problem->object_count + problem->rank_count;
        }
        if (best.out == NONE)
            return;
        lb_move(placement, best.out, best.partner);
        if (best.in != NONE)
            lb_move(placement, best.in, rank);
    }
}
