/* Which samples are compared with which. */
#include "samples.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct sample taken[] = {
    {TERN, 0, NEAR, 0, {10}},          {TERN, 0, NEAR, 0, {90}},
    {TERN, 0, NEAR, 0, {20}},          {TERN, 0, FAR, 0, {60}},
    {TERN, 0, CHANGED, 0, {1}},        {RAW_MPI, 1, NEAR, 0, {5}},
    {CHARM_THREADS, 2, NEAR, 0, {80}}, {CHARM_THREADS, 2, FAR, 0, {120}},
    {CHARM_MPI, 3, NEAR, 0, {30}},     {CHARM_MPI, 3, NEAR, 0, {50}},
    {CHARM_MPI, 3, CHANGED, 0, {2}}};
static const struct samples samples = {taken, sizeof taken / sizeof *taken};

static void a_run_has_a_state_only_if_it_held(void **) {
    assert_int_equal(state_between(56, 60, 130), NEAR);
    assert_int_equal(state_between(272, 250, 130), FAR);
    assert_int_equal(state_between(56, 272, 130), CHANGED);
    assert_int_equal(state_between(272, 56, 130), CHANGED);
}

static void the_ratio_is_of_medians_against_the_best_rival(void **) {
    const struct comparison near = compare(&samples, CHARM, 0, NEAR);
    assert_true(near.tern == 20 && near.reference == 40 && near.ratio == 0.5);
    assert_int_equal(near.best, 3);
}

static void states_are_never_mixed(void **) {
    assert_true(compare(&samples, CHARM_THREADS, 0, NEAR).ratio == 0.25);
    assert_true(compare(&samples, CHARM_THREADS, 0, FAR).ratio == 0.5);
}

static void a_missing_rival_leaves_no_ratio(void **) {
    assert_true(isnan(compare(&samples, CHARM, 0, FAR).ratio));
    assert_true(isnan(compare(&samples, SWEEP, 0, NEAR).ratio));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_has_a_state_only_if_it_held),
        cmocka_unit_test(the_ratio_is_of_medians_against_the_best_rival),
        cmocka_unit_test(states_are_never_mixed),
        cmocka_unit_test(a_missing_rival_leaves_no_ratio)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
