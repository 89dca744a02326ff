#include "checks.h"
#include "common/result.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const arguments[] = {"--n", "11", "--cutoff", "4", nullptr};
static const struct app_case app = {"queens", arguments};

/* The plainest search, with no bits and no mirrors. */
static uint64_t sum_of_hashes(uint8_t *column, int row, int n) {
    if (row == n)
        return app_hash(0, column, (size_t)n);
    uint64_t sum = 0;
    for (int c = 0; c < n; c++) {
        bool safe = true;
        for (int r = 0; r < row; r++)
            safe = safe && column[r] != c && abs(column[r] - c) != row - r;
        column[row] = (uint8_t)c;
        sum += safe ? sum_of_hashes(column, row + 1, n) : 0;
    }
    return sum;
}

static const char *checksum_for(int n) {
    uint8_t column[16] = {};
    return text_of("%016" PRIx64, sum_of_hashes(column, 0, n));
}

static void finds_the_solutions_themselves(void **) {
    static const int counts[][2] = {{1, 1}, {2, 0}, {3, 0}, {8, 92}, {9, 352}};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        const int n = counts[i][0];
        const struct outcome *o = RUN(.program = "queens", .args = LIST(text_of("--n=%d", n)));
        assert_string_equal(checksum_of(o), checksum_for(n));
        assert_printed(o, text_of("solutions: %d\n", counts[i][1]));
    }
}

static void the_cutoff_makes_no_difference(void **) {
    for (int cutoff = 0; cutoff <= 7; cutoff += 7)
        assert_same_on((struct app_case){"queens", LIST("--n=7", text_of("--cutoff=%d", cutoff))},
                       checksum_for(7), 3, nullptr);
}

static void one_checksum_anywhere(void **) {
    const char *checksum = checksum_for(11);
    assert_same_on_any_ranks(app, checksum, 0);
    assert_same_under_chaos(app, checksum);
}

static void one_checksum_across_hosts(void **) {
    assert_same_across_hosts(app, checksum_for(11));
}

static void explains_its_arguments(void **) {
    assert_app_helps("queens", LIST("--n", "--cutoff"));
    assert_app_refuses((struct app_case){"queens", LIST("--n", "28")}, 0, LIST("--n", "1 to 27"));
    assert_app_refuses((struct app_case){"queens", LIST("--n", "8", "--cutoff", "9")}, 2,
                       LIST("--cutoff 9", "8 rows"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_solutions_themselves),
        cmocka_unit_test(the_cutoff_makes_no_difference),
        cmocka_unit_test(one_checksum_anywhere),
        cmocka_unit_test(one_checksum_across_hosts),
        cmocka_unit_test(explains_its_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
