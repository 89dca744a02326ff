/* How often checkpoints are taken, and how much memory they may have. */
#include "ft/headroom.h"
#include "ft/interval.h"
#include "harvest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void the_failure_rate_is_stated_or_observed(void **) {
    assert_true(interval_mtbf(0, 0, 50) == 3600);
    assert_true(interval_mtbf(86400, 0, 50) == 86400);
    assert_true(interval_mtbf(0, 4, 100) == 25);
    assert_true(interval_mtbf(10, 4, 100) == 10);
    assert_true(interval_mtbf(0, 1, 1e6) == 3600);
}

static double time_lost(double interval, double cost, double mtbf) {
    return cost / interval + interval / 2 / mtbf;
}

static void the_interval_loses_least_within_two_percent(void **) {
    assert_true(fabs(interval_best(0.5, 3600) - 60) < 1e-9);
    for (int i = -5; i <= 3; i++) {
        for (int j = -2; j <= 8; j++) {
            const double cost = pow(10, i), mtbf = pow(10, j), best = interval_best(cost, mtbf);
            const double least = time_lost(best, cost, mtbf);
            assert_true(cost / best < 0.02);
            assert_true(least < time_lost(1.1 * best, cost, mtbf));
            assert_true(least < time_lost(0.9 * best, cost, mtbf) ||
                        0.9 * best < interval_affordable(cost));
        }
    }
}

static void a_large_first_checkpoint_waits_longer(void **) {
    assert_true(interval_first_cost(0) > 0);
    assert_true(interval_affordable(interval_first_cost(1 << 10)) < 0.1);
    assert_true(interval_affordable(interval_first_cost((uint64_t)1 << 32)) > 60);
}

static void put(const char *path, const char *text) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(text_of("%.*s", (int)(slash - path), path), 0700);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static uint64_t room_of(const char *membership) {
    put("cgroup", membership);
    return headroom_bytes("cgroup", "groups");
}

static void no_limit_is_no_limit(void **) {
    assert_int_equal(headroom_bytes("absent", "groups"), UINT64_MAX);
    put("groups/job/memory.max", "max\n");
    put("groups/job/memory.current", "100\n");
    put("groups/memory/memory.limit_in_bytes", "9223372036854771712\n");
    for (const char *const *text = LIST("", "0::/job\n", "0::/absent\n", "4:memory:/\n", "junk");
         *text; text++)
        assert_int_equal(room_of(*text), UINT64_MAX);
}

static void the_tightest_ancestor_counts(void **) {
    put("groups/job/step/memory.max", "5000\n");
    put("groups/job/step/memory.current", "1000\n");
    assert_int_equal(room_of("0::/job/step\n"), 4000);
    put("groups/job/memory.max", "3000\n");
    put("groups/job/memory.current", "2500\n");
    assert_int_equal(room_of("0::/job/step"), 500);
    put("groups/job/memory.stat", "anon 9\nfile 999\ninactive_file 30\nactive_file 4\nshmem 50\n");
    assert_int_equal(room_of("0::/job/step\n"), 534);
    /* A container sees its own group as the root. */
    put("groups/memory.max", "100\n");
    put("groups/memory.current", "120\n");
    assert_int_equal(room_of("0::/\n"), 0);
}

static void version_1_groups_are_read(void **) {
    put("groups/memory/job/memory.limit_in_bytes", "8589934592\n");
    put("groups/memory/job/memory.usage_in_bytes", "1000\n");
    put("groups/memory/job/memory.stat",
        "inactive_file 1\ntotal_inactive_file 600\ntotal_active_file 400\n");
    assert_int_equal(room_of("5:cpu,cpuacct:/other\n4:memory:/job\n0::/\n"), 8589934592);
    assert_int_equal(room_of("4:name=memory:/job\n5:cpu:/job\n"), UINT64_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_failure_rate_is_stated_or_observed),
        cmocka_unit_test(the_interval_loses_least_within_two_percent),
        cmocka_unit_test(a_large_first_checkpoint_waits_longer),
        TEST_IN_FOLDER(no_limit_is_no_limit),
        TEST_IN_FOLDER(the_tightest_ancestor_counts),
        TEST_IN_FOLDER(version_1_groups_are_read),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
