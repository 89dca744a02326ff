/* Steering the load balancer: an object's own figures, and strategies of the program's own. */
#ifndef TERN_BALANCE_H
#define TERN_BALANCE_H

#include "base.h"

/* The object's load in seconds: a step's worth, or if it marks no steps, its time since the last
 * balancing step. Its first entry doesn't count. From: handler. */
TERN_API_ double tern_load(void);

/* Replaces the measured load, in the same unit, until tern_reset_load. From: handler. */
TERN_API_ void tern_set_load(double seconds);

/* Forgets the object's load, measured or set, the running handler included. From: handler. */
TERN_API_ void tern_reset_load(void);

/* Suspends or resumes measuring the object, starting with the running handler. From: handler. */
TERN_API_ void tern_measure(bool on);

/* Objects beside each other count as one. */
typedef struct tern_lb_object {
    double load;    /* seconds on a rank of capacity 1 */
    uint64_t bytes; /* serialised */
    int32_t rank;
    bool pinned; /* stays, unless its rank has capacity 0 */
} tern_lb_object;

/* A rank takes (fixed + its objects' loads) / capacity seconds. */
typedef struct tern_lb_rank {
    double capacity; /* 0: give it nothing. At least one rank has more. */
    double fixed;    /* load that belongs to no object */
    uint64_t memory; /* the most bytes of objects that it may hold; 0 for no limit */
    int32_t host;    /* the lowest rank on its host */
} tern_lb_rank;

/* Traffic from one object to another, by their positions in `objects`. A pair may repeat. */
typedef struct tern_lb_edge {
    size_t from, to;
    double bytes, messages;
} tern_lb_edge;

typedef struct tern_lb_problem {
    const tern_lb_object *objects;
    const tern_lb_rank *ranks;
    const tern_lb_edge *edges;
    size_t object_count, rank_count, edge_count;
    /* For each object, its row-major position in its grid, or a hash of its sparse index. */
    const uint64_t *positions;
} tern_lb_problem;

/* A pure function. `to` holds each object's present rank, and gets its next. */
typedef void tern_lb_strategy(const tern_lb_problem *problem, int32_t *to);

typedef struct tern_strategy_ {
    const char *name;
    tern_lb_strategy *plan;
    struct tern_strategy_ *next;
} tern_strategy_;

/* Declares a static function as the strategy --tern-lb=name. It runs on one rank. */
/* clang-format off */
#define TERN_STRATEGY(name) \
    static tern_lb_strategy name; \
    static tern_strategy_ tern_strategy_##name = {#name, name, NULL}; \
    TERN_AT_LOAD_(name) { tern_register_strategy_(&tern_strategy_##name); } \
    TERN_NEEDS_SEMICOLON_
/* clang-format on */

TERN_API_ void tern_register_strategy_(tern_strategy_ *strategy);

#endif
