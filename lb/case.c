#include "lb/case.h"

#include "lb/placement.h"
#include "lb/random.h"

#include <math.h>
#include <string.h>

enum { OBJECT_BYTES = 1024, EDGE_BYTES = 256, RANKS_PER_HOST = 64 };

bool lb_case_init(lb_case *c, size_t object_count, size_t rank_count, size_t edge_room) {
    c->objects = lb_zeroed_array(object_count, sizeof *c->objects);
    c->ranks = lb_zeroed_array(rank_count, sizeof *c->ranks);
    c->edges = lb_array(edge_room, sizeof *c->edges);
    c->problem =
        (tern_lb_problem){c->objects, c->ranks, c->edges, object_count, rank_count, 0, nullptr};
    if (!c->objects || !c->ranks || !c->edges)
        return false;
    for (size_t r = 0; r < rank_count; r++)
        c->ranks[r].capacity = 1;
    return true;
}

void lb_case_free(lb_case *c) {
    free(c->objects);
    free(c->ranks);
    free(c->edges);
    *c = (lb_case){};
}

static double noise(double, uint64_t *random) {
    return lb_random_between(random, 0.5, 1.5);
}

static double ramp(double position, uint64_t *random) {
    return (0.25 + 1.5 * position) * noise(position, random);
}

static double hotspot(double position, uint64_t *random) {
    return (fabs(position - 0.3) < 0.025 ? 4 : 1) * noise(position, random);
}

static double tail(double, uint64_t *random) {
    return -log(1 - lb_random_between(random, 0, 1));
}

const lb_shape lb_shapes[] = {
    {"noise", "loads of 0.5 to 1.5 ms", noise, 1},
    {"ramp", "noise, seven times as heavy at one end as at the other", ramp, 1},
    {"hotspot", "noise, with a run of 5% of the objects four times as heavy", hotspot, 1},
    {"tail", "exponentially distributed loads", tail, 1},
    {"grown", "noise, with half of the ranks empty", noise, 0.5},
};
const size_t lb_shape_count = sizeof lb_shapes / sizeof *lb_shapes;

const lb_shape *lb_shape_named(const char *name) {
    for (size_t i = 0; i < lb_shape_count; i++)
        if (strcmp(lb_shapes[i].name, name) == 0)
            return &lb_shapes[i];
    return nullptr;
}

static void add_grid_edges(lb_case *c) {
    const size_t count = c->problem.object_count;
    const size_t width = (size_t)ceil(sqrt((double)count));
    for (size_t i = 0; i < count; i++) {
        if ((i + 1) % width != 0 && i + 1 < count)
            lb_case_add_edge(c, (tern_lb_edge){i, i + 1, EDGE_BYTES, 1});
        if (i + width < count)
            lb_case_add_edge(c, (tern_lb_edge){i, i + width, EDGE_BYTES, 1});
    }
}

bool lb_case_generate(lb_case *c, lb_recipe recipe) {
    const size_t count = recipe.object_count;
    if (!lb_case_init(c, count, recipe.rank_count, recipe.edges ? 2 * count : 0))
        return false;
    for (size_t r = 0; r < recipe.rank_count; r++)
        c->ranks[r].host = (int32_t)(r - r % RANKS_PER_HOST);
    const size_t used = (size_t)ceil((double)recipe.rank_count * recipe.shape->ranks_used);
    for (size_t i = 0; i < count; i++) {
        const double load = recipe.shape->load((double)i / (double)count, &recipe.seed);
        c->objects[i] =
            (tern_lb_object){1e-3 * load, OBJECT_BYTES, (int32_t)(i * used / count), false};
    }
    if (recipe.edges)
        add_grid_edges(c);
    return true;
}
