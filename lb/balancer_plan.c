#include "lb/balancer_plan.h"

#include "lb/diffuse.h"

#include <string.h>

/* Each rank writes to the root, in this order. The last three are empty unless they are needed. */
enum { RANK_LETTER, OBJECTS_LETTER, POSITIONS_LETTER, IDS_LETTER, EDGES_LETTER, LETTERS };

[[noreturn]] static void out_of_memory(const char *name) {
    fail("out of memory while planning with %s", name);
}

static void write_field(const struct inventory *inventory, size_t offset, bool needed) {
    const size_t count = needed ? inventory->item_count : 0;
    uint64_t *words = memory_get(count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        memcpy(&words[i], (const char *)&inventory->items[i] + offset, sizeof *words);
    collective_write(0, words, count * sizeof *words);
    free(words);
}

static void write_to_root(const struct local_problem *local, const lb_strategy *built_in) {
    const struct inventory *inventory = local->inventory;
    const bool with_edges = !built_in || built_in->uses_edges;
    collective_write(0, &local->rank, sizeof local->rank);
    collective_write(0, local->objects, inventory->item_count * sizeof *local->objects);
    write_field(inventory, offsetof(struct load_item, position),
                !built_in || built_in->plan == lb_spread);
    write_field(inventory, offsetof(struct load_item, id), with_edges);
    collective_write(0, inventory->edges,
                     with_edges ? inventory->edge_count * sizeof *inventory->edges : 0);
}

/* The letters of one kind from all ranks, end to end. */
static void *join(const struct letter *letters, size_t ranks, size_t kind, size_t item_size,
                  size_t *count) {
    size_t size = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        size += letters[rank * LETTERS + kind].size;
    char *joined = memory_get(size);
    *count = size / item_size;
    for (size_t rank = 0, at = 0; rank < ranks; rank++) {
        const struct letter *letter = &letters[rank * LETTERS + kind];
        memcpy(joined + at, letter->bytes, letter->size);
        at += letter->size;
    }
    return joined;
}

/* Edges to objects that have been deleted since are left out. */
static tern_lb_edge *resolve_edges(const struct letter *letters, size_t ranks, size_t *count) {
    size_t id_count;
    size_t named_count;
    uint64_t *ids = join(letters, ranks, IDS_LETTER, sizeof *ids, &id_count);
    struct load_edge *named = join(letters, ranks, EDGES_LETTER, sizeof *named, &named_count);
    struct table positions = {};
    for (size_t i = 0; named_count && i < id_count; i++)
        table_set(&positions, (struct key){{ids[i]}}, (union value){i + 1});
    tern_lb_edge *edges = memory_get(named_count * sizeof *edges);
    *count = 0;
    for (size_t i = 0; i < named_count; i++) {
        const uint64_t from = table_get(&positions, (struct key){{named[i].from}}).number;
        const uint64_t to = table_get(&positions, (struct key){{named[i].to}}).number;
        if (from && to)
            edges[(*count)++] = (tern_lb_edge){from - 1, to - 1, named[i].bytes, named[i].messages};
    }
    table_free(&positions);
    free(named);
    free(ids);
    return edges;
}

static void solve(const struct planner *planner, const tern_lb_problem *problem, int32_t *to) {
    lb_error error;
    if (problem->object_count > LB_MAX_OBJECTS)
        fail("%s can plan for at most %d objects; use --tern-lb=diffuse", planner->name,
             LB_MAX_OBJECTS);
    lb_present_placement(problem, to);
    if (planner->built_in) {
        if (!planner->built_in->plan(problem, to))
            out_of_memory(planner->name);
        return;
    }
    planner->own(problem, to);
    if (!lb_check_plan(problem, to, &error))
        fail("the strategy %s made a bad plan: %s", planner->name, error.text);
}

static void plan_on_root(const struct planner *planner, const struct letter *letters,
                         size_t ranks) {
    tern_lb_problem problem;
    tern_lb_rank *rank_list =
        join(letters, ranks, RANK_LETTER, sizeof *rank_list, &problem.rank_count);
    tern_lb_object *objects =
        join(letters, ranks, OBJECTS_LETTER, sizeof *objects, &problem.object_count);
    tern_lb_edge *edges = resolve_edges(letters, ranks, &problem.edge_count);
    size_t position_count;
    uint64_t *positions =
        join(letters, ranks, POSITIONS_LETTER, sizeof *positions, &position_count);
    problem.positions = position_count ? positions : nullptr;
    problem.ranks = rank_list;
    problem.objects = objects;
    problem.edges = edges;
    int32_t *to = memory_get(problem.object_count * sizeof *to);
    solve(planner, &problem, to);
    for (size_t rank = 0, at = 0; rank < ranks; rank++) {
        const size_t count = letters[rank * LETTERS + OBJECTS_LETTER].size / sizeof *objects;
        collective_write((int)rank, to + at, count * sizeof *to);
        at += count;
    }
    free(to);
    free(positions);
    free(edges);
    free(objects);
    free(rank_list);
}

static void plan_centrally(const struct planner *planner, const struct local_problem *local,
                           int32_t *to) {
    size_t count;
    write_to_root(local, planner->built_in);
    const struct letter *letters = collective_exchange(&count);
    if (count)
        plan_on_root(planner, letters, count / LETTERS);
    letters = collective_exchange(&count);
    memcpy(to, letters[0].bytes, letters[0].size);
}

static void diffuse(const struct local_problem *local, int32_t *to) {
    const size_t objects = local->inventory->item_count;
    lb_diffuse *state =
        lb_diffuse_start(local->objects, objects, &local->rank, tern_rank(), tern_ranks());
    VECTOR(lb_message) received = {};
    lb_diffuse_status status = LB_DIFFUSE_NO_MEMORY;
    lb_messages to_send;
    while (state && (status = lb_diffuse_round(state, (lb_messages){received.at, received.count},
                                               &to_send)) == LB_DIFFUSE_AGAIN) {
        for (size_t i = 0; i < to_send.count; i++)
            collective_write(to_send.items[i].rank, to_send.items[i].data, to_send.items[i].size);
        size_t count;
        const struct letter *letters = collective_exchange(&count);
        received.count = 0;
        for (size_t i = 0; i < count; i++)
            vector_add(&received, (lb_message){letters[i].from, letters[i].size, letters[i].bytes});
    }
    if (status == LB_DIFFUSE_NO_MEMORY)
        out_of_memory("diffuse");
    if (objects)
        memcpy(to, lb_diffuse_destinations(state), objects * sizeof *to);
    vector_free(&received);
    lb_diffuse_free(state);
}

void balancer_plan(const struct planner *planner, const struct local_problem *local, int32_t *to) {
    if (planner->built_in && planner->built_in->distributed)
        diffuse(local, to);
    else
        plan_centrally(planner, local, to);
}
