/* Finds a rank for an object in about logarithmic time: a tree over the ranks, each node holding
 * the most room, capacity and free memory below it. */
#ifndef LB_ROOMS_H
#define LB_ROOMS_H

#include "lb/placement.h"

typedef struct lb_rooms_node {
    double room, capacity;
    double open_room; /* of ranks with at least `usual_bytes` free */
    uint64_t free;
} lb_rooms_node;

typedef struct lb_rooms {
    const lb_placement *placement;
    double limit;         /* the time up to which a rank has room */
    uint64_t usual_bytes; /* so that ranks with room but no memory do not mislead a search */
    size_t leaves;
    lb_rooms_node *nodes; /* the root is 1, and rank r is leaves + r */
} lb_rooms;

/* Needs lb_rooms_reset before use. */
bool lb_rooms_init(lb_rooms *rooms, const lb_placement *placement);
void lb_rooms_free(lb_rooms *rooms);
void lb_rooms_reset(lb_rooms *rooms, double limit);

/* After a rank's totals have changed. */
void lb_rooms_update(lb_rooms *rooms, int32_t rank);

static inline double lb_most_room(const lb_rooms *rooms) {
    return rooms->nodes[1].room;
}

/* Of the ranks with memory for it, the one with most room, or if the load fits on none, the one
 * that would pass the limit by least. LB_NOWHERE if none has the memory. */
int32_t lb_rooms_widest(const lb_rooms *rooms, double load, uint64_t bytes);

/* Of the `choices` ranks nearest to `near` that it fits on, the one with least room. */
int32_t lb_rooms_tightest(const lb_rooms *rooms, const tern_lb_object *object, int32_t near,
                          size_t choices);

#endif
