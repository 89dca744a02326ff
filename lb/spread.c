/* spread: deals objects out to the ranks in turn, by their position, and lets refine even out the
 * rest. Neighbours tend to have like loads at any time, so the balance lasts while loads move. */
#include "lb/refine.h"
#include "lb/strategy.h"

/* Less imbalance than this is mostly noise, and each move away from the deal makes it last less. */
static const double GOOD_ENOUGH = 0.029;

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

/* Leaves `*usable` false if the deal overfills a rank, and refine can't mend that. */
static bool plan_deal(const lb_placement *start, int32_t *to, bool *usable) {
    tern_lb_problem dealt = *start->problem;
    tern_lb_object *objects = lb_array(dealt.object_count, sizeof *objects);
    int32_t *takers = lb_array(dealt.rank_count, sizeof *takers);
    lb_placement plan = {0};
    bool ok = objects && takers;
    if (ok) {
        deal(start->problem, takers, objects);
        dealt.objects = objects;
        lb_present_placement(&dealt, to);
        ok = lb_refine_until(&dealt, to, lb_time_within(start, GOOD_ENOUGH)) &&
             lb_placement_init(&plan, start->problem, to);
        *usable = ok && !lb_overfills(&plan, start);
    }
    lb_placement_free(&plan);
    free(takers);
    free(objects);
    return ok;
}

bool lb_spread(const tern_lb_problem *problem, int32_t *to) {
    lb_placement start;
    bool usable = false;
    const bool ok = lb_placement_init(&start, problem, to) &&
                    (start.largest <= 0 || plan_deal(&start, to, &usable));
    lb_placement_free(&start);
    if (!ok || usable)
        return ok;
    lb_present_placement(problem, to);
    return lb_refine(problem, to);
}
