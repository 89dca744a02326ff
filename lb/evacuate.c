/* The moves that every strategy owes, whatever they do to the balance. */
#include "lb/rooms.h"
#include "lb/sort.h"

#include <float.h>

static bool over_memory(const lb_placement *placement, int32_t rank) {
    const uint64_t limit = placement->problem->ranks[rank].memory;
    return limit != 0 && placement->ranks[rank].bytes > limit;
}

static bool has_work(const lb_placement *placement) {
    for (int32_t r = 0; (size_t)r < placement->problem->rank_count; r++)
        if (!lb_active(placement->problem, r) || over_memory(placement, r))
            return true;
    return false;
}

static bool must_leave(const lb_placement *placement, size_t object) {
    const tern_lb_problem *problem = placement->problem;
    const int32_t rank = placement->to[object];
    return !lb_active(problem, rank) ||
           (over_memory(placement, rank) && lb_movable(problem, object) &&
            problem->objects[object].bytes > 0);
}

/* Where memory is limited, the bulkiest are the hardest to place; elsewhere the heaviest. */
static size_t list_leavers(const lb_placement *placement, lb_keyed *order) {
    const tern_lb_problem *problem = placement->problem;
    bool limited = false;
    for (size_t r = 0; r < problem->rank_count; r++)
        limited |= problem->ranks[r].memory != 0;
    size_t count = 0;
    for (uint32_t i = 0; i < problem->object_count; i++) {
        const tern_lb_object *object = &problem->objects[i];
        if (must_leave(placement, i))
            order[count++] =
                (lb_keyed){lb_descending(limited ? (double)object->bytes : object->load), i};
    }
    lb_sort(order, count, order + count);
    return count;
}

static void rehouse(lb_placement *placement, lb_rooms *rooms, size_t id) {
    const tern_lb_object *object = &placement->problem->objects[id];
    const int32_t from = placement->to[id];
    const int32_t to = lb_rooms_widest(rooms, object->load, object->bytes);
    if (to == LB_NOWHERE)
        return;
    lb_move(placement, id, to);
    /* A token load, so that objects not yet measured do not all pick the same rank. */
    if (object->load <= 0)
        placement->ranks[to].load += placement->mean * 1e-12 + FLT_MIN;
    lb_rooms_update(rooms, from);
    lb_rooms_update(rooms, to);
}

bool lb_evacuate(lb_placement *placement) {
    if (!has_work(placement))
        return true;
    lb_rooms rooms;
    lb_keyed *order = lb_array(2 * placement->problem->object_count, sizeof *order);
    const bool ok = lb_rooms_init(&rooms, placement) && order;
    if (ok) {
        lb_rooms_reset(&rooms, placement->mean);
        const size_t count = list_leavers(placement, order);
        for (size_t i = 0; i < count; i++)
            if (must_leave(placement, order[i].id))
                rehouse(placement, &rooms, order[i].id);
    }
    lb_rooms_free(&rooms);
    free(order);
    return ok;
}
