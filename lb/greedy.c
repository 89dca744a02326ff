/* greedy: forgets where objects are and deals them out, heaviest first, to the emptiest rank. */
#include "lb/rooms.h"
#include "lb/sort.h"
#include "lb/strategy.h"

/* Objects without load have nothing to gain from a move. */
static size_t list_heaviest_first(const lb_placement *start, lb_keyed *order) {
    const tern_lb_problem *problem = start->problem;
    size_t count = 0;
    for (uint32_t i = 0; i < problem->object_count; i++)
        if (lb_movable(problem, i) && problem->objects[i].load > 0)
            order[count++] = (lb_keyed){lb_descending(problem->objects[i].load), i};
    lb_sort(order, count, order + count);
    return count;
}

/* False if an object finds no rank with memory for it. */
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

static bool plan_from(lb_placement *start) {
    lb_placement plan = {0};
    lb_rooms rooms = {0};
    lb_keyed *order = lb_array(2 * start->problem->object_count, sizeof *order);
    bool ok = order && lb_placement_clone(&plan, start) && lb_rooms_init(&rooms, &plan);
    if (ok) {
        if (deal(&plan, &rooms, order, list_heaviest_first(start, order)))
            lb_placement_assign(start, &plan);
        else /* memory is too tight to start from nothing */
            ok = lb_refine(start->problem, start->to);
    }
    lb_rooms_free(&rooms);
    lb_placement_free_clone(&plan);
    free(order);
    return ok;
}

bool lb_greedy(const tern_lb_problem *problem, int32_t *to) {
    lb_placement start;
    const bool ok =
        lb_placement_init(&start, problem, to) && lb_evacuate(&start) && plan_from(&start);
    lb_placement_free(&start);
    return ok;
}
