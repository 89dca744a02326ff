/* A problem that owns its arrays, and synthetic ones. */
#ifndef LB_CASE_H
#define LB_CASE_H

#include "tern/balance.h"

typedef struct lb_case {
    tern_lb_problem problem; /* a view of the arrays below */
    tern_lb_object *objects;
    tern_lb_rank *ranks;
    tern_lb_edge *edges;
} lb_case;

/* Objects are zeroed, ranks have capacity 1 on host 0, and there is room for edges but none yet.
 * False if memory ran out; the case can be freed either way. */
bool lb_case_init(lb_case *c, size_t object_count, size_t rank_count, size_t edge_room);
void lb_case_free(lb_case *c);

static inline void lb_case_add_edge(lb_case *c, tern_lb_edge edge) {
    c->edges[c->problem.edge_count++] = edge;
}

typedef struct lb_shape {
    const char *name, *summary;
    /* Of the object at `position` in [0, 1). */
    double (*load)(double position, uint64_t *random);
    double ranks_used; /* the part of the ranks that start with objects */
} lb_shape;

extern const lb_shape lb_shapes[];
extern const size_t lb_shape_count;

/* nullptr if there is none of that name. */
const lb_shape *lb_shape_named(const char *name);

typedef struct lb_recipe {
    const lb_shape *shape;
    size_t object_count, rank_count;
    uint64_t seed;
    bool edges; /* between neighbours on a square grid */
} lb_recipe;

/* Objects of 1 KiB in contiguous blocks, on hosts of 64 ranks. */
bool lb_case_generate(lb_case *c, lb_recipe recipe);

#endif
