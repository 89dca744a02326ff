#include "lb/placement.h"

#include <math.h>
#include <string.h>

/* Objects mostly come grouped by rank, so each run of them is summed in registers. */
static void add_objects(lb_placement *placement) {
    const tern_lb_problem *problem = placement->problem;
    double largest = 0;
    for (size_t i = 0; i < problem->object_count;) {
        const int32_t rank = placement->to[i];
        lb_totals totals = placement->ranks[rank];
        for (; i < problem->object_count && placement->to[i] == rank; i++) {
            const tern_lb_object *object = &problem->objects[i];
            totals.load += object->load;
            totals.bytes += object->bytes;
            totals.count++;
            if (lb_movable(problem, i))
                largest = lb_max(largest, object->load);
            else
                totals.stuck += object->load;
        }
        placement->ranks[rank] = totals;
    }
    placement->largest = largest;
}

static void find_bound(lb_placement *placement) {
    double load = 0;
    double capacity = 0;
    double most_stuck = 0;
    double largest_at_best = INFINITY;
    for (size_t r = 0; r < placement->problem->rank_count; r++) {
        const double speed = placement->problem->ranks[r].capacity;
        const lb_totals *totals = &placement->ranks[r];
        load += totals->load;
        if (speed > 0) {
            capacity += speed;
            most_stuck = lb_max(most_stuck, totals->stuck / speed);
            largest_at_best = lb_min(largest_at_best, (totals->stuck + placement->largest) / speed);
        }
    }
    placement->mean = load / capacity;
    placement->bound = lb_max(placement->mean, lb_max(most_stuck, largest_at_best));
}

bool lb_placement_init(lb_placement *placement, const tern_lb_problem *problem, int32_t *to) {
    *placement = (lb_placement){.problem = problem};
    placement->to = to;
    placement->ranks = lb_zeroed_array(problem->rank_count, sizeof *placement->ranks);
    if (!placement->ranks)
        return false;
    for (size_t r = 0; r < problem->rank_count; r++)
        if (problem->ranks[r].capacity > 0)
            placement->ranks[r].load = placement->ranks[r].stuck = problem->ranks[r].fixed;
    add_objects(placement);
    find_bound(placement);
    return true;
}

void lb_placement_free(lb_placement *placement) {
    free(placement->ranks);
}

bool lb_placement_clone(lb_placement *copy, const lb_placement *original) {
    *copy = *original;
    copy->to = lb_array(original->problem->object_count, sizeof *copy->to);
    copy->ranks = lb_array(original->problem->rank_count, sizeof *copy->ranks);
    if (!copy->to || !copy->ranks)
        return false;
    lb_placement_assign(copy, original);
    return true;
}

void lb_placement_assign(lb_placement *copy, const lb_placement *original) {
    if (original->problem->object_count > 0)
        memcpy(copy->to, original->to, original->problem->object_count * sizeof *copy->to);
    memcpy(copy->ranks, original->ranks, original->problem->rank_count * sizeof *copy->ranks);
}

void lb_placement_free_clone(lb_placement *copy) {
    free(copy->to);
    free(copy->ranks);
}

double lb_max_time(const lb_placement *placement) {
    double max = 0;
    for (size_t r = 0; r < placement->problem->rank_count; r++)
        if (placement->problem->ranks[r].capacity > 0)
            max = lb_max(max, placement->ranks[r].load / placement->problem->ranks[r].capacity);
    return max;
}

double lb_time_within(const lb_placement *placement, double tolerance) {
    return lb_max(placement->mean * (1 + tolerance), placement->bound * (1 + tolerance / 4));
}

bool lb_overfills(const lb_placement *plan, const lb_placement *start) {
    for (size_t r = 0; r < start->problem->rank_count; r++) {
        const uint64_t limit = start->problem->ranks[r].memory;
        if (limit && plan->ranks[r].bytes > limit && plan->ranks[r].bytes > start->ranks[r].bytes)
            return true;
    }
    return false;
}
