#include "cases.h"

#include "lb/random.h"

static void moves_the_fewest_objects_that_will_do(void **) {
    lb_case c = CASE_OF(2, {1, 8, 0, false}, {1, 8, 0, false}, {3, 8, 0, false}, {1, 8, 0, false},
                        {4, 8, 0, false}, {4, 8, 1, false});
    const plan p = plan_with(lb_refine, &c);
    assert_near(p.imbalance, 1);
    assert_int_equal(p.measures.moved, 1);
    lb_case_free(&c);
}

static void prefers_many_small_objects_to_a_bulky_one(void **) {
    lb_case c =
        CASE_OF(2, {3, 1000000, 0, false}, {1, 8, 0, false}, {1, 8, 0, false}, {1, 8, 0, false});
    const plan p = plan_with(lb_refine, &c);
    assert_near(p.imbalance, 1);
    assert_int_equal(p.measures.moved_bytes, 24);
    lb_case_free(&c);
}

static void swaps_where_no_move_helps_or_fits(void **) {
    lb_case c = CASE_OF(2, {5, 8, 0, false}, {5, 8, 0, false}, {4, 8, 1, false}, {4, 8, 1, false});
    for (uint64_t memory = 0; memory <= 16; memory += 16) {
        c.ranks[0].memory = c.ranks[1].memory = memory;
        const plan p = plan_with(lb_refine, &c);
        assert_near(p.imbalance, 1);
        assert_int_equal(p.measures.moved, 2);
    }
    lb_case_free(&c);
}

static void leaves_alone_what_cannot_be_bettered(void **) {
    lb_case c = shaped_case("noise", 7 * 5 + 3, 7, 1);
    for (size_t i = 0; i < c.problem.object_count; i++)
        c.objects[i].load = 1;
    assert_int_equal(plan_with(lb_refine, &c).measures.moved, 0);
    lb_case_free(&c);
}

static void gets_close_and_then_rests(void **) {
    for (size_t shape = 0; shape < lb_shape_count; shape++) {
        lb_case c = shaped_case(lb_shapes[shape].name, 64 * 300, 300, shape);
        const plan p = plan_with(lb_refine, &c);
        assert_at_most(p.imbalance, 1.0051);
        carry_out(&c, p);
        assert_int_equal(plan_with(lb_refine, &c).measures.moved, 0);
        lb_case_free(&c);
    }
}

static void halves_two_ranks_with_the_heavy_objects(void **) {
    lb_case c = shaped_case("noise", 10000, 2, 1);
    for (size_t i = 0; i < 10000; i++)
        c.objects[i].load = i < 5000 ? 4 : 1;
    const plan p = plan_with(lb_refine, &c);
    assert_at_most(p.imbalance, 1.0011);
    assert_in_range(p.measures.moved, 1870, 1875);
    lb_case_free(&c);
}

static void is_not_misled_by_interrupted_objects(void **) {
    constexpr size_t OBJECTS = 10000;
    lb_case c = shaped_case("noise", OBJECTS, 2, 1);
    for (size_t i = 0; i < OBJECTS; i++)
        c.objects[i].load = (i < OBJECTS / 2 ? 6e-6 : 2e-6) + (i % 125 ? 0 : 30e-6);
    carry_out(&c, plan_with(lb_refine, &c));
    for (size_t i = 0; i < OBJECTS; i++)
        c.objects[i].load = i < OBJECTS / 2 ? 6e-6 : 2e-6;
    const lb_measures real = measure_present(&c);
    assert_at_most(real.max / real.mean, 1.01);
    lb_case_free(&c);
}

/* No interrupt explains heavy objects that are many, or long. */
static void believes_other_heavy_objects(void **) {
    constexpr size_t OBJECTS = 10000;
    const struct {
        size_t heavy;
        double seconds, factor;
    } trials[] = {{400, 2e-6, 20}, {20, 20e-6, 20}};
    for (size_t t = 0; t < COUNT(trials); t++) {
        lb_case c = shaped_case("noise", OBJECTS, 2, 1);
        for (size_t i = 0; i < OBJECTS; i++)
            c.objects[i].load = trials[t].seconds * (i < trials[t].heavy ? trials[t].factor : 1);
        const plan p = plan_with(lb_refine, &c);
        assert_at_most(p.imbalance, 1.0051);
        assert_in_range(p.measures.moved, 1, trials[t].heavy);
        lb_case_free(&c);
    }
}

static double best_of_two_ranks(const lb_case *c) {
    double best = INFINITY;
    for (unsigned set = 0; set < 1U << c->problem.object_count; set++) {
        double load[2] = {0, 0};
        for (unsigned i = 0; i < c->problem.object_count; i++)
            load[(set >> i) % 2] += c->objects[i].load;
        best = fmin(best, fmax(load[0], load[1]));
    }
    return best;
}

static void is_near_the_optimum_with_few_objects(void **) {
    constexpr int SEEDS = 200;
    double sum = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        lb_case c = shaped_case(lb_shapes[seed % lb_shape_count].name, 4 + seed % 9, 2, seed);
        const double max = plan_with(lb_refine, &c).measures.max;
        assert_at_most(max, 1.0301 * plan_with(lb_greedy, &c).measures.max);
        sum += max / best_of_two_ranks(&c);
        lb_case_free(&c);
    }
    assert_at_most(sum / SEEDS, 1.006);
}

/* Like a real run: 8 movable objects a rank beside some fixed load, and a few ranks far too busy.
 */
static void reaches_two_percent_with_few_moves(void **) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        lb_case c = shaped_case("noise", 256, 32, seed);
        uint64_t random = seed;
        for (size_t r = 0; r < 32; r++)
            c.ranks[r].fixed = lb_random_between(&random, 0.5e-3, 1e-3);
        for (size_t i = 0; i < 256; i++)
            c.objects[i].load *= lb_random_between(&random, 0.1, 1) * (i < 40 ? 2.5 : 1);
        const plan p = plan_with(lb_refine, &c);
        assert_at_most(p.imbalance, 1.0200001);
        assert_in_range(p.measures.moved, 1, 60);
        lb_case_free(&c);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_the_fewest_objects_that_will_do),
        cmocka_unit_test(prefers_many_small_objects_to_a_bulky_one),
        cmocka_unit_test(swaps_where_no_move_helps_or_fits),
        cmocka_unit_test(leaves_alone_what_cannot_be_bettered),
        cmocka_unit_test(gets_close_and_then_rests),
        cmocka_unit_test(halves_two_ranks_with_the_heavy_objects),
        cmocka_unit_test(is_not_misled_by_interrupted_objects),
        cmocka_unit_test(believes_other_heavy_objects),
        cmocka_unit_test(is_near_the_optimum_with_few_objects),
        cmocka_unit_test(reaches_two_percent_with_few_moves),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
