#include "lb/rooms.h"

#include <math.h>

enum { MAX_DEPTH = 33 };

bool lb_rooms_init(lb_rooms *rooms, const lb_placement *placement) {
    *rooms = (lb_rooms){.placement = placement, .leaves = 1};
    size_t count = 0;
    for (size_t r = 0; r < placement->problem->rank_count; r++) {
        rooms->usual_bytes += placement->ranks[r].bytes;
        count += placement->ranks[r].count;
    }
    rooms->usual_bytes /= 2 * count + 1;
    while (rooms->leaves < placement->problem->rank_count)
        rooms->leaves *= 2;
    rooms->nodes = lb_array(2 * rooms->leaves, sizeof *rooms->nodes);
    return rooms->nodes != nullptr;
}

void lb_rooms_free(lb_rooms *rooms) {
    free(rooms->nodes);
}

static lb_rooms_node leaf(const lb_rooms *rooms, size_t rank) {
    const tern_lb_problem *problem = rooms->placement->problem;
    if (rank >= problem->rank_count || !lb_active(problem, (int32_t)rank))
        return (lb_rooms_node){.room = -INFINITY, .open_room = -INFINITY};
    const double room = lb_room(rooms->placement, (int32_t)rank, rooms->limit);
    const uint64_t bytes = lb_free_bytes(rooms->placement, (int32_t)rank);
    return (lb_rooms_node){room, problem->ranks[rank].capacity,
                           bytes >= rooms->usual_bytes ? room : -INFINITY, bytes};
}

static lb_rooms_node join(lb_rooms_node a, lb_rooms_node b) {
    return (lb_rooms_node){lb_max(a.room, b.room), lb_max(a.capacity, b.capacity),
                           lb_max(a.open_room, b.open_room), a.free > b.free ? a.free : b.free};
}

void lb_rooms_reset(lb_rooms *rooms, double limit) {
    rooms->limit = limit;
    for (size_t r = 0; r < rooms->leaves; r++)
        rooms->nodes[rooms->leaves + r] = leaf(rooms, r);
    for (size_t at = rooms->leaves - 1; at > 0; at--)
        rooms->nodes[at] = join(rooms->nodes[2 * at], rooms->nodes[2 * at + 1]);
}

void lb_rooms_update(lb_rooms *rooms, int32_t rank) {
    lb_rooms_node node = leaf(rooms, (size_t)rank);
    size_t at = rooms->leaves + (size_t)rank;
    for (; at > 1; at /= 2) {
        rooms->nodes[at] = node;
        node = join(node, rooms->nodes[at ^ 1U]);
    }
    rooms->nodes[at] = node;
}

static double room_for(const lb_rooms *rooms, size_t at, uint64_t bytes) {
    const lb_rooms_node *node = &rooms->nodes[at];
    if (node->free < bytes)
        return -INFINITY;
    return bytes >= rooms->usual_bytes ? node->open_room : node->room;
}

/* Exact for a leaf, and a lower bound on the leaves below any other node. */
static double lateness(const lb_rooms *rooms, size_t at, double load, uint64_t bytes) {
    const double excess = load - room_for(rooms, at, bytes);
    return excess > 0 && excess < INFINITY ? excess / rooms->nodes[at].capacity : excess;
}

int32_t lb_rooms_widest(const lb_rooms *rooms, double load, uint64_t bytes) {
    struct {
        size_t at;
        double late;
    } stack[MAX_DEPTH];
    stack[0].at = 1;
    stack[0].late = lateness(rooms, 1, load, bytes);
    int32_t best = LB_NOWHERE;
    double least = INFINITY;
    for (size_t depth = 1; depth > 0;) {
        size_t at = stack[--depth].at;
        double late = stack[depth].late;
        while (late < least && at < rooms->leaves) {
            const double left = lateness(rooms, 2 * at, load, bytes);
            const double right = lateness(rooms, 2 * at + 1, load, bytes);
            at = 2 * at + (right < left);
            late = lb_min(left, right);
            stack[depth].at = at ^ 1U;
            stack[depth++].late = lb_max(left, right);
        }
        if (late < least) {
            least = late;
            best = (int32_t)(at - rooms->leaves);
        }
    }
    return best;
}

int32_t lb_rooms_tightest(const lb_rooms *rooms, const tern_lb_object *object, int32_t near,
                          size_t choices) {
    /* The path's siblings, stacked from the root down, come off nearest first. */
    size_t stack[MAX_DEPTH];
    size_t depth = 0;
    const size_t start = rooms->leaves + (size_t)near;
    for (unsigned up = (unsigned)__builtin_ctzll(rooms->leaves); up-- > 0;)
        stack[depth++] = (start >> up) ^ 1U;
    stack[depth++] = start;

    int32_t best = LB_NOWHERE;
    double least = INFINITY;
    while (depth > 0 && choices > 0) {
        const size_t at = stack[--depth];
        const double room = room_for(rooms, at, object->bytes);
        if (room < object->load)
            continue;
        if (at < rooms->leaves) {
            stack[depth++] = 2 * at + 1;
            stack[depth++] = 2 * at;
            continue;
        }
        choices--;
        if (room < least) {
            least = room;
            best = (int32_t)(at - rooms->leaves);
        }
    }
    return best;
}
