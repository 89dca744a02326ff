/* spread: deals objects out to the ranks in turn, by their position, and lets refine even out the
 * rest. Neighbours tend to have like loads at any time, so the balance lasts while loads move. */
#include "lb/refine.h"
#include "lb/strategy.h"

/* Less imbalance than this is mostly noise, and each move away from the deal makes it last less. */
static const double GOOD_ENOUGH = 1.04;

static void deal(const tern_lb_problem *problem, int32_t *takers, tern_lb_object *dealt) {
    size_t count = 0;
    for (int32_t rank = 0; (size_t)rank < problem->rank_count; rank++)
        if (lb_active(problem, rank))
            takers[count++] = rank;
    for (size_t i = 0; i < problem->object_count; i++) {
        dealt[i] = problem->objects[i];
        if (count && lb_movable(problem, i)) {
            dealt[i].rank = takers[(problem->positions ? problem->positions[i] : i) % count];
            dealt[i].pinned = false;
        }
    }
}

static bool has_memory_limit(const tern_lb_problem *problem) {
    for (size_t rank = 0; rank < problem->rank_count; rank++)
        if (problem->ranks[rank].memory)
            return true;
    return false;
}

bool lb_spread(const tern_lb_problem *problem, int32_t *to) {
    tern_lb_object *objects = lb_array(problem->object_count, sizeof *objects);
    int32_t *takers = lb_array(problem->rank_count, sizeof *takers);
    bool ok = objects && takers;
    if (ok) {
        tern_lb_problem dealt = *problem;
        dealt.objects = objects;
        deal(problem, takers, objects);
        lb_present_placement(&dealt, to);
        lb_measures measures;
        ok = lb_measure(&dealt, to, &measures) &&
             lb_refine_until(&dealt, to, GOOD_ENOUGH * measures.mean);
    }
    free(takers);
    free(objects);
    lb_error unused;
    if (!ok || !has_memory_limit(problem) || lb_check_plan(problem, to, &unused))
        return ok;
    /* The deal overfilled a rank, and refine couldn't mend that. */
    lb_present_placement(problem, to);
    return lb_refine(problem, to);
}
