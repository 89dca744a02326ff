#include "unit.h"

#include "runtime/base/hints.h"
#include "runtime/base/random.h"
#include "runtime/base/sum.h"

#include <float.h>
#include <math.h>

static double sum_of(const double *terms, size_t count) {
    struct sum sum = {};
    for (size_t i = 0; i < count; i++)
        sum_add(&sum, terms[i]);
    return sum_value(&sum);
}

#define SUM(...) sum_of((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static double random_term(uint64_t *random, int spread) {
    const double digits = (double)((int64_t)random_next(random) >> 10);
    return ldexp(digits, (int)(random_next(random) % (uint64_t)spread) - spread / 2 - 53);
}

TEST(two_terms_round_as_the_processor_does) {
    uint64_t random = 3;
    for (int round = 0; round < 300000; round++) {
        const double a = random_term(&random, 50);
        const double b = random_term(&random, 50);
        assert_true(SUM(a, b) == a + b);
    }
}

TEST(one_term_comes_back_over_the_whole_range) {
    for (int exponent = -1074; exponent < 1023; exponent++) {
        const double term = ldexp(-1.9999999999999998, exponent);
        assert_true(SUM(term) == term);
    }
}

TEST(the_sum_is_rounded_once) {
    assert_true(SUM(1e16, 1, -1e16) == 1);
    assert_true(SUM(0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1) == 1);
    assert_true(SUM(1, 0x1p-53) == 1);
    assert_true(SUM(1, 0x1p-53, 0x1p-105) == 1 + DBL_EPSILON);
    assert_true(SUM(-1, -0x1p-53, -0x1p-105) == -1 - DBL_EPSILON);
    assert_true(SUM(DBL_MAX, DBL_MAX, -DBL_MAX) == DBL_MAX);
    assert_true(SUM(DBL_TRUE_MIN, DBL_TRUE_MIN) == 2 * DBL_TRUE_MIN);
}

TEST(infinities_and_nans_carry_through) {
    assert_true(SUM(DBL_MAX, DBL_MAX) == INFINITY);
    assert_true(SUM(1, -INFINITY) == -INFINITY);
    assert_true(isnan(SUM(INFINITY, 1, -INFINITY)));
    assert_true(isnan(SUM(1, NAN)));
}

TEST(order_and_grouping_change_no_bit) {
    enum { TERMS = 200, GROUPS = 7 };
    uint64_t random = 4;
    for (int round = 0; round < 2000; round++) {
        double terms[TERMS];
        for (size_t i = 0; i < TERMS; i++)
            terms[i] = i % 2 && round % 3 ? -terms[i - 1] * (i % 10 == 1 ? 1 + DBL_EPSILON : 1)
                                          : random_term(&random, 1 + round);
        struct sum groups[GROUPS] = {};
        for (size_t i = TERMS; i--;)
            sum_add(&groups[random_next(&random) % GROUPS], terms[i]);
        for (size_t i = 1; i < GROUPS; i++)
            sum_merge(&groups[0], &groups[i]);
        assert_true(sum_value(&groups[0]) == sum_of(terms, TERMS));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_terms_round_as_the_processor_does),
        cmocka_unit_test(one_term_comes_back_over_the_whole_range),
        cmocka_unit_test(the_sum_is_rounded_once),
        cmocka_unit_test(infinities_and_nans_carry_through),
        cmocka_unit_test(order_and_grouping_change_no_bit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
