/* Recursive bisection, between hosts first and then between a host's ranks. Which hosts or ranks
 * take which half is settled after each cut, by where its objects are now. */
#include "lb/graph/graph.h"
#include "lb/sort.h"

/* Groups whose shares differ by less may take each other's place. */
static constexpr double ALIKE = 0.05;

/* A host, or one rank, on one side of a cut. */
typedef struct group {
    double share;        /* the load that it should get */
    double pull;         /* how much more of side 0 than of side 1 it holds now */
    size_t first, count; /* in the list of ranks */
    uint8_t side;
} group;

typedef struct partition {
    lb_placement *placement;
    const lb_adjacency *graph;
    group *groups;
    lb_keyed *scratch; /* for each rank */
    double *pull;      /* for each rank */
    int32_t *local;    /* for each object */
    uint8_t *side;     /* for each object */
} partition;

static double share_of(const lb_placement *placement, uint32_t rank) {
    return placement->bound * placement->problem->ranks[rank].capacity -
           placement->ranks[rank].stuck;
}

static int compare(double a, double b, const group *first, const group *second) {
    if (a != b)
        return a > b ? -1 : 1;
    return first->first < second->first ? -1 : 1;
}

static int by_share(const void *a, const void *b) {
    return compare(((const group *)a)->share, ((const group *)b)->share, a, b);
}

static int by_pull(const void *a, const void *b) {
    return compare(((const group *)a)->pull, ((const group *)b)->pull, a, b);
}

/* `ranks` have their host as key, and those of a host are together. */
static size_t form_groups(partition *p, const lb_keyed *ranks, size_t rank_count) {
    const bool by_host = ranks[0].key != ranks[rank_count - 1].key;
    size_t count = 0;
    for (size_t i = 0; i < rank_count; i++) {
        if (i == 0 || !by_host || ranks[i].key != ranks[i - 1].key)
            p->groups[count++] = (group){.first = i};
        p->groups[count - 1].count++;
        p->groups[count - 1].share += share_of(p->placement, ranks[i].id);
    }
    qsort(p->groups, count, sizeof *p->groups, by_share);
    return count;
}

/* Returns side 0's part of all shares. */
static double deal_sides(group *groups, size_t count) {
    double sum[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        groups[i].side = sum[1] < sum[0];
        sum[groups[i].side] += groups[i].share;
    }
    return sum[0] / (sum[0] + sum[1]);
}

static void find_pulls(partition *p, size_t group_count, const lb_keyed *ranks, size_t rank_count,
                       const uint32_t *objects, size_t count) {
    for (size_t i = 0; i < rank_count; i++)
        p->pull[ranks[i].id] = 0;
    for (size_t i = 0; i < count; i++) {
        const tern_lb_object *object = &p->placement->problem->objects[objects[i]];
        p->pull[object->rank] += p->side[objects[i]] ? -lb_move_cost(object) : lb_move_cost(object);
    }
    for (group *g = p->groups; g < p->groups + group_count; g++)
        for (size_t i = g->first; i < g->first + g->count; i++)
            g->pull += p->pull[ranks[i].id];
}

static void follow_pulls(group *groups, size_t count) {
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t on_side_0 = 0;
        for (; end < count && groups[end].share >= groups[first].share * (1 - ALIKE); end++)
            on_side_0 += groups[end].side == 0;
        qsort(groups + first, end - first, sizeof *groups, by_pull);
        for (size_t i = first; i < end; i++)
            groups[i].side = i - first >= on_side_0;
    }
}

/* These two put side 0 first, and return its size. */
static size_t separate_ranks(partition *p, size_t group_count, lb_keyed *ranks, size_t count) {
    size_t front = 0;
    size_t back = count;
    for (const group *g = p->groups; g < p->groups + group_count; g++) {
        back -= g->side ? g->count : 0;
        memcpy(p->scratch + (g->side ? back : front), ranks + g->first, g->count * sizeof *ranks);
        front += g->side ? 0 : g->count;
    }
    memcpy(ranks, p->scratch, count * sizeof *ranks);
    return front;
}

static size_t separate_objects(const uint8_t *side, uint32_t *objects, size_t count) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t object = objects[i];
        if (side[object] == 0) {
            objects[i] = objects[front];
            objects[front++] = object;
        }
    }
    return front;
}

static bool split(partition *p, lb_keyed *ranks, size_t rank_count, uint32_t *objects,
                  size_t count) {
    if (rank_count == 1 || count == 0) {
        for (size_t i = 0; i < count; i++)
            lb_move(p->placement, objects[i], (int32_t)ranks[0].id);
        return true;
    }
    const size_t group_count = form_groups(p, ranks, rank_count);
    const double fraction = deal_sides(p->groups, group_count);
    if (!lb_bisect(p->placement->problem, p->graph, objects, count, fraction, p->local, p->side))
        return false;
    find_pulls(p, group_count, ranks, rank_count, objects, count);
    follow_pulls(p->groups, group_count);
    const size_t ranks_0 = separate_ranks(p, group_count, ranks, rank_count);
    const size_t objects_0 = separate_objects(p->side, objects, count);
    return split(p, ranks, ranks_0, objects, objects_0) &&
           split(p, ranks + ranks_0, rank_count - ranks_0, objects + objects_0, count - objects_0);
}

static bool split_all(partition *p, lb_keyed *ranks, uint32_t *objects) {
    const tern_lb_problem *problem = p->placement->problem;
    size_t rank_count = 0;
    for (uint32_t r = 0; r < problem->rank_count; r++)
        if (share_of(p->placement, r) > 0)
            ranks[rank_count++] = (lb_keyed){(uint32_t)problem->ranks[r].host, r};
    lb_sort(ranks, rank_count, p->scratch);
    size_t count = 0;
    for (uint32_t i = 0; i < problem->object_count; i++) {
        p->local[i] = -1;
        if (lb_movable(problem, i))
            objects[count++] = i;
    }
    return rank_count == 0 || split(p, ranks, rank_count, objects, count);
}

bool lb_partition(lb_placement *placement, const lb_adjacency *graph) {
    const size_t rank_count = placement->problem->rank_count;
    const size_t count = placement->problem->object_count;
    partition p = {.placement = placement,
                   .graph = graph,
                   .groups = lb_array(rank_count, sizeof *p.groups),
                   .scratch = lb_array(rank_count, sizeof *p.scratch),
                   .pull = lb_zeroed_array(rank_count, sizeof *p.pull),
                   .local = lb_array(count, sizeof *p.local),
                   .side = lb_array(count, sizeof *p.side)};
    lb_keyed *ranks = lb_array(rank_count, sizeof *ranks);
    uint32_t *objects = lb_array(count, sizeof *objects);
    const bool ok = p.groups && p.scratch && p.pull && p.local && p.side && ranks && objects &&
                    split_all(&p, ranks, objects);
    free(p.groups);
    free(p.scratch);
    free(p.pull);
    free(p.local);
    free(p.side);
    free(ranks);
    free(objects);
    return ok;
}
