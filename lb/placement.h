/* A placement that a strategy is working on, with each rank's totals kept up to date. */
#ifndef LB_PLACEMENT_H
#define LB_PLACEMENT_H

#include "tern/balance.h"

#include <stdlib.h>

#define LB_NOWHERE (-1)

typedef struct lb_totals {
    double load;  /* fixed load included */
    double stuck; /* the part of it that cannot move */
    uint64_t bytes;
    size_t count;
} lb_totals;

typedef struct lb_placement {
    const tern_lb_problem *problem;
    int32_t *to;
    lb_totals *ranks;
    double mean, bound; /* as in lb_measures */
    double largest;     /* load of a movable object */
} lb_placement;

/* Starts from `to`, which stays the caller's and need not be the present placement. */
bool lb_placement_init(lb_placement *placement, const tern_lb_problem *problem, int32_t *to);
void lb_placement_free(lb_placement *placement);

/* A copy with its own `to`; lb_placement_assign copies between placements of one problem. */
bool lb_placement_clone(lb_placement *copy, const lb_placement *original);
void lb_placement_assign(lb_placement *copy, const lb_placement *original);
void lb_placement_free_clone(lb_placement *copy);

double lb_max_time(const lb_placement *placement);

/* Whether a plan takes some rank past its memory limit, and further than `start` has it. */
bool lb_overfills(const lb_placement *plan, const lb_placement *start);

/* The time that is `tolerance` above the mean. Where one rank or object holds the bound above the
 * mean, the other ranks have slack, so less of the tolerance is needed. */
double lb_time_within(const lb_placement *placement, double tolerance);

/* Moves objects off ranks that have no capacity or are past their memory limit, as far as others
 * have room. False if memory ran out. */
bool lb_evacuate(lb_placement *placement);

/* An array that is not nullptr when empty, so that nullptr always means no memory. */
static inline void *lb_array(size_t count, size_t size) {
    return reallocarray(nullptr, count + 1, size);
}

static inline void *lb_zeroed_array(size_t count, size_t size) {
    return calloc(count + 1, size);
}

/* Unlike fmax and fmin, these compile to one instruction. */
static inline double lb_max(double a, double b) {
    return a > b ? a : b;
}

static inline double lb_min(double a, double b) {
    return a < b ? a : b;
}

static inline bool lb_active(const tern_lb_problem *problem, int32_t rank) {
    return problem->ranks[rank].capacity > 0;
}

static inline bool lb_movable(const tern_lb_problem *problem, size_t object) {
    return !problem->objects[object].pinned || !lb_active(problem, problem->objects[object].rank);
}

/* What a move costs, in bytes. Even an empty object has a header and a location to update. */
static inline double lb_move_cost(const tern_lb_object *object) {
    return (double)object->bytes + 256;
}

static inline uint64_t lb_bytes_left(uint64_t limit, uint64_t used) {
    if (limit == 0)
        return UINT64_MAX;
    return limit > used ? limit - used : 0;
}

static inline uint64_t lb_free_bytes(const lb_placement *placement, int32_t rank) {
    return lb_bytes_left(placement->problem->ranks[rank].memory, placement->ranks[rank].bytes);
}

static inline bool lb_accepts(const lb_placement *placement, int32_t rank, size_t object) {
    return lb_active(placement->problem, rank) &&
           placement->problem->objects[object].bytes <= lb_free_bytes(placement, rank);
}

/* The load that a rank can still take before its time reaches `limit`; negative past it. */
static inline double lb_room(const lb_placement *placement, int32_t rank, double limit) {
    return limit * placement->problem->ranks[rank].capacity - placement->ranks[rank].load;
}

static inline void lb_lift(lb_placement *placement, size_t object) {
    lb_totals *totals = &placement->ranks[placement->to[object]];
    totals->load -= placement->problem->objects[object].load;
    totals->bytes -= placement->problem->objects[object].bytes;
    totals->count--;
    placement->to[object] = LB_NOWHERE;
}

static inline void lb_drop(lb_placement *placement, size_t object, int32_t rank) {
    lb_totals *totals = &placement->ranks[rank];
    totals->load += placement->problem->objects[object].load;
    totals->bytes += placement->problem->objects[object].bytes;
    totals->count++;
    placement->to[object] = rank;
}

static inline void lb_move(lb_placement *placement, size_t object, int32_t rank) {
    lb_lift(placement, object);
    lb_drop(placement, object, rank);
}

#endif
