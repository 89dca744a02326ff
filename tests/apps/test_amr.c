#include "checks.h"

#include <stdlib.h>

static const char *const arguments[] = {"--levels", "3", "--steps", "80", nullptr};
static const struct app_case app = {"amr", arguments};

static long count_of(const struct outcome *outcome, const char *name) {
    return strtol(printed_value(outcome, text_of("%s: ", name)), nullptr, 10);
}

static const struct outcome *run_verified(int levels, int steps) {
    const struct outcome *outcome =
        RUN(.program = "amr",
            .args = LIST(text_of("--levels=%d", levels), text_of("--steps=%d", steps)));
    checksum_of(outcome);
    return outcome;
}

static void the_tree_follows_the_front(void **) {
    const long first = count_of(run_verified(5, 0), "blocks");
    const struct outcome *o = run_verified(5, 100);
    const long splits = count_of(o, "splits");
    const long merges = count_of(o, "merges");
    assert_outcome(o, splits > 10 && merges > 10);
    assert_int_equal(count_of(o, "blocks"), first + 3 * (splits - merges));
    assert_in_range(first, 64, 4096 / 8); /* 4096 would cover the square at the finest level */
}

/* 640 steps take the disc over both edges of the square. */
static void the_square_wraps_round(void **) {
    assert_true(count_of(run_verified(2, 640), "merges") > 10);
}

static void one_level_never_changes(void **) {
    assert_printed(run_verified(1, 50), "blocks: 16\nsplits: 0\nmerges: 0\n");
}

static void one_checksum_anywhere(void **) {
    const struct outcome *o = run_alone(app);
    assert_outcome(o, count_of(o, "splits") > 0 && count_of(o, "merges") > 0);
    assert_same_on_any_ranks(app, checksum_of(o), 0);
    assert_same_under_chaos(app, checksum_of(o));
}

static void one_checksum_across_hosts(void **) {
    assert_same_across_hosts(app, checksum_of(run_alone(app)));
}

static void explains_its_arguments(void **) {
    assert_app_helps("amr", LIST("--steps", "--levels"));
    assert_app_refuses((struct app_case){"amr", LIST("--levels", "0")}, 2,
                       LIST("--levels", "1 to 20"));
    assert_app_refuses((struct app_case){"amr", LIST("--steps", "-1")}, 0, LIST("--steps", "'-1'"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_follows_the_front), cmocka_unit_test(the_square_wraps_round),
        cmocka_unit_test(one_level_never_changes),    cmocka_unit_test(one_checksum_anywhere),
        cmocka_unit_test(one_checksum_across_hosts),  cmocka_unit_test(explains_its_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
