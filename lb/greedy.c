/* greedy: forgets where objects are and deals them out, heaviest first, to the emptiest rank. */
#include "lb/refine.h"
#include "lb/rooms.h"
#include "lb/sort.h"
#include "lb/strategy.h"

/* Objects without load have nothing to gain from a move. */
static size_t list_heaviest_first(const tern_lb_problem *problem, lb_keyed *order) {
    size_t count = 0;
    for (uint32_t i = 0; i < problem->object_count; i++)
        if (lb_movable(problem, i) && problem->objects[i].load > 0)
            order[count++] = (lb_keyed){lb_descending(problem->objects[i].load), i};
    lb_sort(order, count, order + count);
    return count;
}

static bool deal(lb_placement *plan, lb_rooms *rooms, const lb_keyed *order, size_t count) {
    for (size_t i = 0; i < count; i++)
        lb_lift(plan, order[i].id);
    lb_rooms_reset(rooms, plan->mean);
    for (size_t i = 0; i < count; i++) {
        const tern_lb_object *object = &plan->problem->objects[order[i].id];
        const int32_t rank = lb_rooms_widest(rooms, object->load, object->bytes);
        if (rank == LB_NOWHERE)
            return false;
        lb_drop(plan, order[i].id, rank);
        lb_rooms_update(rooms, rank);
    }
    return true;
}

bool lb_deal(lb_placement *placement, bool *dealt) {
    lb_placement plan = {};
    lb_rooms rooms = {};
    lb_keyed *order = lb_array(2 * placement->problem->object_count, sizeof *order);
    const bool ok = order && lb_placement_clone(&plan, placement) && lb_rooms_init(&rooms, &plan);
    *dealt = ok && deal(&plan, &rooms, order, list_heaviest_first(plan.problem, order));
    if (*dealt)
        lb_placement_assign(placement, &plan);
    lb_rooms_free(&rooms);
    lb_placement_free_clone(&plan);
    free(order);
    return ok;
}

/* Where memory is too tight to start from nothing, refine finds a way. */
bool lb_greedy(const tern_lb_problem *problem, int32_t *to) {
    lb_placement placement;
    bool dealt = false;
    const bool ok = lb_placement_init(&placement, problem, to) && lb_evacuate(&placement) &&
                    lb_deal(&placement, &dealt);
    lb_placement_free(&placement);
    return ok && (dealt || lb_refine(problem, to));
}
