/* What every strategy promises. TERN_TEST_SEEDS=N runs the property test on more seeds. */
#include "cases.h"

#include <stdlib.h>
#include <string.h>

#define FOR_EACH_STRATEGY(s) \
    for (const lb_strategy *(s) = lb_strategies; (s) < lb_strategies + lb_strategy_count; (s)++)
#define FOR_EACH_BALANCER(s) FOR_EACH_STRATEGY(s) if ((s)->plan != lb_rotate)

static bool unconstrained(const lb_case *c) {
    for (size_t r = 0; r < c->problem.rank_count; r++)
        if (c->ranks[r].memory != 0 || c->ranks[r].capacity == 0)
            return false;
    return true;
}

static void check_properties(const lb_strategy *strategy, const lb_case *c, uint64_t seed) {
    int32_t first[400];
    lb_trial trial;
    lb_error error;
    if (!lb_try(&c->problem, strategy->plan, first, &trial, &error))
        fail_msg("%s, seed %zu: %s", strategy->name, (size_t)seed, error.text);
    const plan again = plan_with(strategy->plan, c);
    if (memcmp(first, again.to, c->problem.object_count * sizeof *first) != 0)
        fail_msg("%s, seed %zu: two runs differ", strategy->name, (size_t)seed);
    if (again.measures.stranded == 0)
        assert_at_most(again.measures.bound, again.measures.max * (1 + 1e-9));
    const bool cautious = strategy->plan == lb_refine || strategy->distributed;
    if (cautious && unconstrained(c) && again.measures.max > measure_present(c).max * (1 + 1e-9))
        fail_msg("%s, seed %zu: the plan does harm", strategy->name, (size_t)seed);
}

static void plans_are_allowed_and_repeatable(void **) {
    const char *wanted = getenv("TERN_TEST_SEEDS");
    const uint64_t seeds = wanted ? strtoull(wanted, nullptr, 10) : 400;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        lb_case c = seed % 10 == 0  ? awkward_case(seed, 150, 400)
                    : seed % 2 == 0 ? awkward_case(seed, 12, 80)
                                    : awkward_case(seed, 3, 12);
        FOR_EACH_STRATEGY(s) {
            check_properties(s, &c, seed);
        }
        lb_case_free(&c);
    }
}

static void expect_balance(lb_case *c, double tolerance) {
    FOR_EACH_BALANCER(s) {
        const plan p = plan_with(s->plan, c);
        if (p.measures.max > p.measures.bound * (1 + tolerance) || p.measures.stranded > 0)
            fail_msg("%s: %g of the bound, %zu stranded", s->name,
                     p.measures.max / p.measures.bound, p.measures.stranded);
    }
    lb_case_free(c);
}

static void every_shape_is_balanced_on_any_rank_count(void **) {
    const size_t rank_counts[] = {1, 2, 3, 7, 17};
    for (size_t shape = 0; shape < lb_shape_count; shape++) {
        for (size_t i = 0; i < COUNT(rank_counts); i++) {
            lb_case c = shaped_case(lb_shapes[shape].name, 50 * rank_counts[i], rank_counts[i], i);
            expect_balance(&c, 0.03);
        }
    }
}

static void capacity_fixed_load_and_pins_are_weighed(void **) {
    lb_case c = shaped_case("noise", 600, 6, 1);
    c.ranks[0].capacity = 0;
    c.ranks[1].capacity = 0.1;
    c.ranks[2].capacity = 3;
    c.ranks[3].fixed = 0.07;
    for (size_t i = 0; i < 600; i += 20)
        c.objects[i].pinned = true;
    expect_balance(&c, 0.03);
}

static void a_giant_gets_a_rank_to_itself(void **) {
    for (size_t ranks = 2; ranks <= 3; ranks++) {
        lb_case c = shaped_case("noise", 60, ranks, 1);
        c.objects[5].load = 0.07;
        expect_balance(&c, 0.01);
    }
}

static void a_giant_goes_to_the_fast_rank(void **) {
    lb_case c = CASE_OF(3, {100, 8, 0, false}, {1, 8, 1, false}, {1, 8, 2, false});
    c.ranks[2].capacity = 4;
    expect_balance(&c, 0.01);
}

static void zero_loads_stay_unless_their_rank_is_vacated(void **) {
    lb_case c = shaped_case("grown", 90, 6, 1);
    c.problem.edge_count = 0;
    for (size_t i = 0; i < 90; i++)
        c.objects[i].load = 0;
    FOR_EACH_BALANCER(s) {
        c.ranks[0].capacity = 1;
        assert_int_equal(plan_with(s->plan, &c).measures.moved, 0);
        c.ranks[0].capacity = 0;
        const plan p = plan_with(s->plan, &c);
        size_t gained[6] = {};
        for (size_t i = 0; i < 30; i++)
            gained[p.to[i]]++;
        assert_int_equal(p.measures.moved, 30);
        for (size_t r = 1; r < 6; r++)
            assert_in_range(gained[r], 5, 7);
    }
    lb_case_free(&c);
}

static void memory_limits_hold_back_balance(void **) {
    lb_case c = shaped_case("grown", 300, 3, 1);
    c.ranks[2].memory = 10 * 1024;
    FOR_EACH_BALANCER(s) {
        const plan p = plan_with(s->plan, &c);
        assert_at_most(1.4, p.imbalance);
        assert_at_most(p.imbalance, 1.48);
    }
    lb_case_free(&c);
}

static void a_rank_past_its_memory_limit_sheds(void **) {
    lb_case c = shaped_case("noise", 40, 2, 1);
    c.ranks[0].memory = 5 * 1024;
    FOR_EACH_STRATEGY(s) {
        const plan p = plan_with(s->plan, &c);
        size_t kept = 0;
        for (size_t i = 0; i < 40; i++)
            kept += p.to[i] == 0;
        assert_in_range(kept, 0, 5);
    }
    lb_case_free(&c);
}

static void what_fits_nowhere_stays_on_a_vacated_rank(void **) {
    lb_case c = CASE_OF(2, {1, 500, 0, false}, {1, 50, 0, true}, {1, 50, 1, false});
    c.ranks[0].capacity = 0;
    c.ranks[1].memory = 100;
    FOR_EACH_STRATEGY(s) {
        assert_memory_equal(plan_with(s->plan, &c).to, ((int32_t[]){0, 1, 1}), 3 * sizeof(int32_t));
    }
    lb_case_free(&c);
}

static void greedy_deals_the_heaviest_first(void **) {
    lb_case c = CASE_OF(2, {2, 0, 1, false}, {5, 0, 1, false}, {1, 0, 1, false}, {4, 0, 1, false});
    assert_memory_equal(plan_with(lb_greedy, &c).to, ((int32_t[]){1, 0, 0, 1}),
                        4 * sizeof(int32_t));
    lb_case_free(&c);
}

static void spread_alternates_along_the_one_line_that_has_load(void **) {
    enum { LENGTH = 16, LINES = 4, OBJECTS = LENGTH * LINES };
    tern_lb_object objects[OBJECTS] = {};
    for (size_t x = 0; x < 6; x++)
        objects[x * LINES].load = 1;
    lb_case c = case_of(2, objects, OBJECTS);
    const plan p = plan_with(lb_spread, &c);
    for (size_t x = 0; x < LENGTH; x++)
        assert_int_equal(p.to[x * LINES], x % 2);
    lb_case_free(&c);
}

static void rotate_skips_pins_and_vacated_ranks(void **) {
    lb_case c = CASE_OF(4, {1, 0, 0, false}, {1, 0, 1, true}, {1, 0, 2, true}, {1, 0, 3, false});
    c.ranks[1].capacity = 0;
    assert_memory_equal(plan_with(lb_rotate, &c).to, ((int32_t[]){2, 2, 2, 0}),
                        4 * sizeof(int32_t));
    lb_case_free(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_are_allowed_and_repeatable),
        cmocka_unit_test(every_shape_is_balanced_on_any_rank_count),
        cmocka_unit_test(capacity_fixed_load_and_pins_are_weighed),
        cmocka_unit_test(a_giant_gets_a_rank_to_itself),
        cmocka_unit_test(a_giant_goes_to_the_fast_rank),
        cmocka_unit_test(zero_loads_stay_unless_their_rank_is_vacated),
        cmocka_unit_test(memory_limits_hold_back_balance),
        cmocka_unit_test(a_rank_past_its_memory_limit_sheds),
        cmocka_unit_test(what_fits_nowhere_stays_on_a_vacated_rank),
        cmocka_unit_test(greedy_deals_the_heaviest_first),
        cmocka_unit_test(spread_alternates_along_the_one_line_that_has_load),
        cmocka_unit_test(rotate_skips_pins_and_vacated_ranks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
