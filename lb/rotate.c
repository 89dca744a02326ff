/* rotate: moves every object to the next rank that has capacity, to exercise migration. */
#include "lb/placement.h"
#include "lb/strategy.h"

static void find_successors(const tern_lb_problem *problem, int32_t *next) {
    int32_t following = 0;
    while (!lb_active(problem, following))
        following++;
    for (int32_t r = (int32_t)problem->rank_count; r-- > 0;) {
        next[r] = following;
        if (lb_active(problem, r))
            following = r;
    }
}

bool lb_rotate(const tern_lb_problem *problem, int32_t *to) {
    lb_placement placement;
    int32_t *next = lb_array(problem->rank_count, sizeof *next);
    bool ok = lb_placement_init(&placement, problem, to) && next;
    if (ok) {
        find_successors(problem, next);
        for (size_t i = 0; i < problem->object_count; i++)
            if (lb_movable(problem, i) && lb_accepts(&placement, next[to[i]], i))
                lb_move(&placement, i, next[to[i]]);
        ok = lb_evacuate(&placement);
    }
    lb_placement_free(&placement);
    free(next);
    return ok;
}
