/* Judging a plan: how good it is, and whether it is allowed. */
#include "lb/placement.h"
#include "lb/strategy.h"

#include <inttypes.h>
#include <stdlib.h>

static void measure_traffic(const tern_lb_problem *problem, const int32_t *to, lb_measures *m) {
    for (size_t i = 0; i < problem->edge_count; i++) {
        const tern_lb_edge *edge = &problem->edges[i];
        const int32_t a = to[edge->from];
        const int32_t b = to[edge->to];
        m->traffic += edge->bytes;
        if (a != b)
            m->off_rank += edge->bytes;
        if (problem->ranks[a].host != problem->ranks[b].host)
            m->off_host += edge->bytes;
    }
}

static bool measure(const tern_lb_problem *problem, const int32_t *to, lb_measures *measures) {
    lb_placement placement;
    if (!lb_placement_init(&placement, problem, (int32_t *)to)) /* nothing is moved through it */
        return false;
    lb_measures m = {
        .max = lb_max_time(&placement), .mean = placement.mean, .bound = placement.bound};
    for (size_t i = 0; i < problem->object_count; i++) {
        const bool moved = to[i] != problem->objects[i].rank;
        m.moved += moved;
        m.moved_bytes += moved ? problem->objects[i].bytes : 0;
        m.stranded += !lb_active(problem, to[i]);
    }
    measure_traffic(problem, to, &m);
    lb_placement_free(&placement);
    *measures = m;
    return true;
}

bool lb_measure(const tern_lb_problem *problem, const int32_t *to, lb_measures *measures) {
    if (to)
        return measure(problem, to, measures);
    int32_t *present = lb_array(problem->object_count, sizeof *present);
    if (!present)
        return false;
    lb_present_placement(problem, present);
    const bool ok = measure(problem, present, measures);
    free(present);
    return ok;
}

double lb_over_mean(const lb_measures *measures, double time) {
    return measures->mean > 0 ? time / measures->mean : 1;
}

static bool check_objects(const tern_lb_problem *problem, const int32_t *to, lb_error *error) {
    bool room_for_all = false;
    for (size_t r = 0; r < problem->rank_count; r++)
        room_for_all |= problem->ranks[r].capacity > 0 && problem->ranks[r].memory == 0;
    for (size_t i = 0; i < problem->object_count; i++) {
        const bool moved = to[i] != problem->objects[i].rank;
        if (to[i] < 0 || (size_t)to[i] >= problem->rank_count)
            return lb_fail(error, "object %zu is put on rank %d, but the ranks are 0 to %zu", i,
                           to[i], problem->rank_count - 1);
        if (moved && !lb_movable(problem, i))
            return lb_fail(error, "object %zu is pinned to rank %d, but is put on rank %d", i,
                           problem->objects[i].rank, to[i]);
        if (!lb_active(problem, to[i]) && (moved || room_for_all))
            return lb_fail(error, "object %zu is put on rank %d, which has capacity 0", i, to[i]);
    }
    return true;
}

static bool check_memory(const tern_lb_problem *problem, const int32_t *to, lb_error *error) {
    struct {
        uint64_t before, after;
    } *bytes = calloc(problem->rank_count, sizeof *bytes);
    if (!bytes)
        return lb_fail(error, "out of memory");
    for (size_t i = 0; i < problem->object_count; i++) {
        bytes[problem->objects[i].rank].before += problem->objects[i].bytes;
        bytes[to[i]].after += problem->objects[i].bytes;
    }
    bool ok = true;
    for (size_t r = 0; ok && r < problem->rank_count; r++) {
        const uint64_t limit = problem->ranks[r].memory;
        if (limit && bytes[r].after > limit && bytes[r].after > bytes[r].before)
            ok = lb_fail(error, "rank %zu is given %" PRIu64 " bytes, past its limit of %" PRIu64,
                         r, bytes[r].after, limit);
    }
    free(bytes);
    return ok;
}

bool lb_check_plan(const tern_lb_problem *problem, const int32_t *to, lb_error *error) {
    bool limited = false;
    for (size_t r = 0; r < problem->rank_count; r++)
        limited |= problem->ranks[r].memory != 0;
    return check_objects(problem, to, error) && (!limited || check_memory(problem, to, error));
}
