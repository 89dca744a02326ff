#include "support.h"
#include "tools/run/policy.h"

static void placement_fills_limits_first_and_divides_the_rest(void **) {
    static const struct {
        int limits[3], ranks, placed[3], left;
    } cases[] = {
        {{0, 0, 0}, 7, {3, 2, 2}, 0}, {{0, 2, 0}, 7, {3, 2, 2}, 0}, {{0, 0, 0}, 2, {1, 1, 0}, 0},
        {{4, 4, 4}, 5, {4, 1, 0}, 0}, {{1, 1, 1}, 5, {1, 1, 1}, 2}, {{0, 4, 0}, 3, {0, 3, 0}, 0},
    };
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        struct share shares[4] = {[3] = {.role = ROLE_HEAD}};
        for (int i = 0; i < 3; i++)
            shares[i].ranks = cases[c].limits[i];
        assert_int_equal(policy_place(shares, 4, cases[c].ranks), cases[c].left);
        for (int i = 0; i < 3; i++) {
            assert_int_equal(shares[i].ranks, cases[c].placed[i]);
            assert_int_equal(shares[i].role, cases[c].placed[i] ? ROLE_WORKER : ROLE_SPARE);
        }
        assert_int_equal(shares[3].ranks, 0);
    }
}

static void spare_takes_a_lost_hosts_ranks_once(void **) {
    struct share shares[] = {{.ranks = 3}, {.ranks = 2}, {.role = ROLE_HEAD}, {.role = ROLE_SPARE}};
    assert_ptr_equal(policy_replace(shares, 4, 0), &shares[3]);
    assert_int_equal(policy_ranks(shares, 4), 5);
    assert_null(policy_replace(shares, 4, 3));
    assert_int_equal(policy_ranks(shares, 4), 2);
}

static void each_mishap_has_its_own_tries(void **) {
    static const int most[MISHAPS] = {[MISHAP_CRASH] = 3, [MISHAP_DEATH] = 10, [MISHAP_LAUNCH] = 3};
    struct tries tries = {};
    for (enum mishap mishap = 0; mishap < MISHAPS; mishap++)
        for (int try = 1; try <= most[mishap]; try++)
            assert_int_equal(policy_retry(&tries, mishap), try < most[mishap]);
}

static void standbys_back_off_up_to_a_limit(void **) {
    assert_true(policy_standby_delay(0) > 0);
    assert_true(policy_standby_delay(3) >= 8 * policy_standby_delay(0));
    assert_true(policy_standby_delay(100000) <= 30);
}

static void host_is_given_up_after_its_lease(void **) {
    static const double timeouts[] = {0.2, 1, 10, 86400};
    for (size_t i = 0; i < sizeof timeouts / sizeof *timeouts; i++)
        for (size_t hosts = 1; hosts <= 4096; hosts *= 8)
            assert_true(policy_host_patience(timeouts[i], hosts) >
                        timeouts[i] + policy_ping_period(timeouts[i], hosts));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(placement_fills_limits_first_and_divides_the_rest),
        cmocka_unit_test(spare_takes_a_lost_hosts_ranks_once),
        cmocka_unit_test(each_mishap_has_its_own_tries),
        cmocka_unit_test(standbys_back_off_up_to_a_limit),
        cmocka_unit_test(host_is_given_up_after_its_lease),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
