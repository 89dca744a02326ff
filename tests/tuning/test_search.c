/* The search against exhaustive sweeps of model curves. A sweep takes a trial for each value. */
#include "curves.h"
#include "runtime/base/hints.h"
#include "runtime/tuning/search.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>

static constexpr int SEEDS = 400;

struct conditions {
    double deviation;
    double drift; /* the machine gets slower by this share in each stretch */
};

static struct search searched(const struct curve *curve, double feature, struct range range,
                              int64_t start, struct conditions conditions, uint64_t *random) {
    struct search search;
    search_begin(&search, range, start);
    double scale = 1;
    for (int64_t value; search_next(&search, &value);) {
        assert_true(value >= range.least && value <= range.most && value != search.best);
        double costs[STRETCHES];
        for (enum stretch i = 0; i < STRETCHES; i++) {
            scale *= 1 + conditions.drift;
            costs[i] = scale * curve->cost((double)(i == DURING ? value : search.best), feature) *
                       noise(conditions.deviation, random);
        }
        search_learn(&search, value, costs);
    }
    return search;
}

/* Asserts the limit on trials for each search, and that this share of them ends within 5%. */
static void assert_all_curves(struct conditions conditions, double share) {
    bool missed = false;
    for (const struct curve *curve = curves; curve < curves + curve_count; curve++) {
        int hits = 0;
        int trials = 0;
        double excess = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            uint64_t random = seed << 32;
            const double feature = (double)curve_draw(curve, &random);
            const struct range range = {curve->least, curve->most, seed % 2 ? 1 : -1, 0};
            const struct search search =
                searched(curve, feature, range, curve_draw(curve, &random), conditions, &random);
            assert_true(search.trials <= (curve->most - curve->least + 1) / 4);
            const double ratio =
                curve->cost((double)search.best, feature) / curve_best(curve, feature);
            hits += ratio <= 1.05;
            trials += search.trials;
            excess += ratio - 1;
        }
        printf("%-12s %5.1f%% within 5%%, %.2f%% over on average, in %.1f trials of %d\n",
               curve->name, 100.0 * hits / SEEDS, 100 * excess / SEEDS, (double)trials / SEEDS,
               (int)(curve->most - curve->least + 1));
        missed |= hits < share * SEEDS;
    }
    assert_false(missed);
}

TEST(without_noise_every_search_ends_within_5_percent) {
    assert_all_curves((struct conditions){0, 0}, 1);
}

TEST(with_noise_and_disturbances) {
    assert_all_curves((struct conditions){0.02, 0}, 0.97);
}

TEST(on_a_machine_that_gets_slower) {
    assert_all_curves((struct conditions){0.01, 0.02}, 0.95);
}

TEST(with_noise_as_large_as_the_margin) {
    assert_all_curves((struct conditions){0.05, 0}, 0.85);
}

static double flat(double, double) {
    return 1;
}

static double gentle(double value, double feature) {
    return 1 - 0.02 * value / feature;
}

static int64_t best_of(double (*cost)(double, double), struct range range, int64_t start) {
    uint64_t random = 0;
    const struct curve curve = {"", range.least, range.most, cost};
    return searched(&curve, (double)range.most, range, start, (struct conditions){0, 0}, &random)
        .best;
}

TEST(a_knob_without_effect_stays_where_it_was) {
    const struct range ranges[] = {{0, 1, 1, 0},
                                   {5, 5, 1, 0},
                                   {-3, 3, -1, 0},
                                   {0, INT32_MAX, 1, 0},
                                   {INT32_MIN, INT32_MAX, 1, 0},
                                   {INT32_MAX - 1, INT32_MAX, -1, 0}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        assert_int_equal(best_of(flat, ranges[i], ranges[i].least), ranges[i].least);
        assert_int_equal(best_of(flat, ranges[i], ranges[i].most), ranges[i].most);
    }
}

TEST(more_memory_has_to_be_worth_it) {
    assert_int_equal(best_of(gentle, (struct range){0, 1, 1, 0}, 0), 1);
    assert_int_equal(best_of(gentle, (struct range){0, 1, 1, -1}, 0), 1);
    assert_int_equal(best_of(gentle, (struct range){0, 1, 1, 1}, 0), 0);
}

TEST(the_first_trial_is_near_and_goes_the_given_way) {
    for (int way = -1; way <= 1; way += 2) {
        struct search search;
        int64_t value;
        search_begin(&search, (struct range){1, 4096, way, 0}, 64);
        assert_true(search_next(&search, &value));
        assert_int_equal(value, way > 0 ? 128 : 32);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_noise_every_search_ends_within_5_percent),
        cmocka_unit_test(with_noise_and_disturbances),
        cmocka_unit_test(on_a_machine_that_gets_slower),
        cmocka_unit_test(with_noise_as_large_as_the_margin),
        cmocka_unit_test(a_knob_without_effect_stays_where_it_was),
        cmocka_unit_test(more_memory_has_to_be_worth_it),
        cmocka_unit_test(the_first_trial_is_near_and_goes_the_given_way),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
