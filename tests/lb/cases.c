#include "cases.h"

#include "lb/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

lb_case case_of(size_t rank_count, const tern_lb_object *objects, size_t object_count) {
    lb_case c;
    assert_true(lb_case_init(&c, object_count, rank_count, 64));
    for (size_t i = 0; i < object_count; i++)
        c.objects[i] = objects[i];
    return c;
}

lb_case shaped_case(const char *shape, size_t object_count, size_t rank_count, uint64_t seed) {
    lb_case c;
    assert_true(lb_case_generate(
        &c, (lb_recipe){lb_shape_named(shape), object_count, rank_count, seed, true}));
    return c;
}

static bool one_in(uint64_t *random, uint64_t count) {
    return lb_random_below(random, count) == 0;
}

static void vary_ranks(lb_case *c, uint64_t *random) {
    const size_t count = c->problem.rank_count;
    const bool uneven = one_in(random, 2);
    const bool vacated = one_in(random, 3);
    const bool fixed = one_in(random, 3);
    const bool limited = one_in(random, 3);
    const size_t hosts = 1 + lb_random_below(random, 3);
    const double share = 1000.0 * (double)c->problem.object_count / (double)count;
    for (size_t r = 0; r < count; r++) {
        tern_lb_rank *rank = &c->ranks[r];
        rank->host = (int32_t)(r % hosts);
        rank->capacity = uneven ? lb_random_between(random, 0.05, 2) : 1;
        if (vacated && one_in(random, 2))
            rank->capacity = 0;
        if (fixed)
            rank->fixed = lb_random_between(random, 0, 5);
        if (limited && !one_in(random, 8))
            rank->memory = 1 + (uint64_t)(share * lb_random_between(random, 0.5, 2));
    }
    c->ranks[lb_random_below(random, count)].capacity = 1;
}

static void vary_objects(lb_case *c, uint64_t *random) {
    const size_t count = c->problem.object_count;
    const size_t ranks_used = 1 + lb_random_below(random, c->problem.rank_count);
    const uint64_t zero_one_in = one_in(random, 8) ? 1 : 10;
    const bool equal = one_in(random, 5);
    const bool pins = one_in(random, 2);
    for (size_t i = 0; i < count; i++) {
        tern_lb_object *object = &c->objects[i];
        object->load = equal ? 1 : lb_random_between(random, 0, 2);
        if (one_in(random, zero_one_in))
            object->load = 0;
        object->bytes = one_in(random, 10) ? 0 : lb_random_below(random, 2000);
        object->rank = (int32_t)lb_random_below(random, ranks_used);
        object->pinned = pins && one_in(random, 4);
    }
    if (count > 0 && one_in(random, 6))
        c->objects[lb_random_below(random, count)].load = 1000;
}

lb_case awkward_case(uint64_t seed, size_t most_ranks, size_t most_objects) {
    uint64_t random = seed;
    lb_random(&random);
    const size_t ranks = 1 + lb_random_below(&random, most_ranks);
    const size_t objects = lb_random_below(&random, most_objects + 1);
    const size_t edges = lb_random_below(&random, 3 * objects);
    lb_case c;
    assert_true(lb_case_init(&c, objects, ranks, edges));
    vary_ranks(&c, &random);
    vary_objects(&c, &random);
    for (size_t i = 0; i < edges; i++) {
        tern_lb_edge edge = {.from = lb_random_below(&random, objects)};
        edge.to = lb_random_below(&random, objects);
        edge.messages = lb_random_below(&random, 4);
        edge.bytes = edge.messages * lb_random_below(&random, 1000);
        lb_case_add_edge(&c, edge);
    }
    return c;
}

plan plan_with(lb_planner *planner, const lb_case *c) {
    static int32_t to[1 << 17];
    assert_true(c->problem.object_count <= COUNT(to));
    lb_trial trial;
    lb_error error;
    if (!lb_try(&c->problem, planner, to, &trial, &error))
        fail_msg("%s", error.text);
    return (plan){to, trial.after, lb_over_mean(&trial.after, trial.after.max)};
}

lb_measures measure_present(const lb_case *c) {
    lb_measures measures;
    assert_true(lb_measure(&c->problem, nullptr, &measures));
    return measures;
}

void carry_out(lb_case *c, plan p) {
    for (size_t i = 0; i < c->problem.object_count; i++)
        c->objects[i].rank = p.to[i];
}

void check_at_most(double value, double limit, const char *what, int line) {
    if (!(value <= limit))
        fail_msg("line %d: %s is %.9g, above %.9g", line, what, value, limit);
}

void put_bytes(const char *folder, const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(text_of("%s/%s", folder, name), "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

const char *put_json(const char *folder, const char *name, const char *text) {
    char json[4096];
    assert_in_range(snprintf(json, sizeof json, "%s", text), 0, sizeof json - 1);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    put_bytes(folder, name, json, strlen(json));
    return folder;
}
