/* The meta-balancer against a simulated job of two ranks, with one step a millisecond. */
#include "unit.h"

#include "lb/meta.h"
#include "runtime/base/random.h"

#include <math.h>

static constexpr double STEP = 1e-3;

struct job {
    double imbalance, drift, noise; /* max/mean - 1, and its growth a step */
    double cost;
    bool unfixable;
    double greedy_drift;   /* after a greedy step, if not 0 */
    double slowed_by_move; /* how many times as long a step takes once objects have moved */
    bool unmarked;
    uint64_t bytes_unless_refine; /* that any other strategy would move */

    struct meta meta;
    enum meta_strategy strategy;
    bool moved;
    uint64_t step, random;
    double time, first_at;
    int balances, undoings, refusals, greedy_steps;
};

static void balance(struct job *job) {
    const struct meta_survey survey = {
        .work = 1, .steps = 10, .objects = 64, .step = job->step, .ranks = 2, .one_host = true};
    (void)meta_judge(&job->meta);
    meta_choose(&job->meta, &survey, job->time, false);
    const bool undoing = job->meta.decision.reason == META_SLOWER;
    const double before = 1 + job->imbalance;
    const uint64_t bytes =
        job->meta.decision.strategy == META_REFINE ? 0 : job->bytes_unless_refine;
    const struct meta_outlook outlook = {.before = before,
                                         .after = job->unfixable ? before : 1,
                                         .mean = 1,
                                         .moved = !job->unfixable,
                                         .moved_bytes = bytes};
    const bool approved = meta_approves(&job->meta, &outlook);
    if (approved) {
        job->imbalance = undoing;
        job->moved = !undoing;
        job->strategy = job->meta.decision.strategy;
    }
    job->first_at = job->balances++ ? job->first_at : job->time;
    job->undoings += undoing;
    job->refusals += !approved;
    job->time += job->cost;
    meta_learn(&job->meta, &outlook, approved, job->time, job->time);
}

static void run(struct job *job, uint64_t steps) {
    if (!job->step)
        meta_open(&job->meta, true);
    for (const uint64_t end = job->step + steps; job->step < end;) {
        const double noise = job->noise * ldexp((double)(random_next(&job->random) >> 11), -53);
        const double slowest = STEP * (1 + job->imbalance + noise);
        const double window =
            slowest * (job->moved && job->slowed_by_move > 0 ? job->slowed_by_move : 1);
        const bool greedy = job->strategy == META_GREEDY;
        job->time += window;
        job->step++;
        job->greedy_steps += greedy;
        job->imbalance += greedy && job->greedy_drift > 0 ? job->greedy_drift : job->drift;
        struct summary summary = {.time = job->time,
                                  .window = window,
                                  .capacity = 2,
                                  .work = 2 * STEP / window,
                                  .busiest = slowest / window,
                                  .handlers = 64,
                                  .objects = 64};
        if (!job->unmarked) {
            summary.step_work = 2 * STEP;
            summary.slowest_step = slowest;
            summary.marked_work = summary.work;
            summary.marks = summary.steppers = 64;
            summary.step = job->step;
        }
        if (meta_observe(&job->meta, &summary).balance)
            balance(job);
    }
}

TEST(an_even_load_is_left_alone) {
    struct job job = {.noise = 0.015, .cost = 1e-4};
    run(&job, 10000);
    assert_int_equal(job.balances, 0);
}

TEST(a_steady_imbalance_is_mended_once_and_early) {
    for (int unmarked = 0; unmarked < 2; unmarked++) {
        struct job job = {.imbalance = 0.5, .cost = 1e-3, .unmarked = unmarked};
        run(&job, 10000);
        assert_int_equal(job.balances, 1);
        assert_true(job.first_at < 10 * STEP);
        assert_true(fabs(job.meta.decision.real_gain - 1.0 / 3) < 0.01);
    }
}

TEST(a_drift_costs_no_more_than_at_the_classic_period) {
    static const double drifts[] = {1e-4, 1e-3, 1e-2};
    static const double costs[] = {1e-3, 1e-2, 1e-1};
    for (size_t i = 0; i < 9; i++) {
        struct job job = {.drift = drifts[i / 3], .cost = costs[i % 3]};
        run(&job, 50000);
        const double least = 1 + sqrt(2 * job.cost / STEP * job.drift);
        assert_true(job.time / (50000 * STEP) < 1.02 * least);
    }
}

TEST(what_cannot_be_mended_wastes_under_one_percent_and_a_change_is_still_seen) {
    struct job job = {.imbalance = 0.8, .cost = 2e-3, .unfixable = true};
    run(&job, 20000);
    assert_true(job.balances * job.cost < 0.01 * job.time);
    job.unfixable = false;
    run(&job, 400);
    assert_true(job.imbalance == 0);
}

TEST(noise_that_plans_seem_to_mend_wastes_under_one_percent) {
    struct job job = {.noise = 0.3, .cost = 1e-3, .drift = 1e-6, .imbalance = 0.02};
    run(&job, 20000);
    assert_true(job.balances * job.cost < 0.01 * job.time);
}

TEST(a_step_that_slows_the_program_is_undone_and_seldom_tried_again) {
    struct job job = {.imbalance = 1, .cost = 1e-4, .slowed_by_move = 4};
    run(&job, 20000);
    assert_true(job.undoings > 0 && !job.moved);
    assert_true(job.time < 1.01 * 20000 * 2 * STEP);
}

TEST(a_step_that_was_undone_by_chance_is_soon_taken_again) {
    struct job job = {.imbalance = 1, .cost = 1e-4, .slowed_by_move = 4};
    while (!job.undoings)
        run(&job, 1);
    job.slowed_by_move = 0;
    run(&job, 200);
    assert_true(job.moved);
}

TEST(the_strategy_whose_plans_last_is_found) {
    struct job job = {.imbalance = 0.5, .drift = 0.02, .greedy_drift = 0.001, .cost = 2e-3};
    run(&job, 20000);
    assert_true(job.greedy_steps > 19000);
}

TEST(plans_that_are_too_dear_leave_refine_its_turn) {
    struct job job = {.drift = 0.02, .cost = 2e-3, .bytes_unless_refine = 100000000000};
    run(&job, 20000);
    const double least = 1 + sqrt(2 * job.cost / STEP * job.drift);
    assert_true(job.time / (20000 * STEP) < 1.02 * least);
    assert_int_equal(job.refusals, 2); /* one each of spread and greedy */
}

TEST(a_strategy_that_was_too_dear_is_tried_again) {
    struct job job = {
        .drift = 0.02, .greedy_drift = 0.001, .cost = 2e-3, .bytes_unless_refine = 400000000};
    while (job.refusals < 2 && job.step < 20000)
        run(&job, 1);
    assert_int_equal(job.refusals, 2);
    job.bytes_unless_refine = 0;
    run(&job, 20000);
    assert_int_equal(job.strategy, META_GREEDY);
}

/* A plan for 32 MB, when the placement is half a second old. */
static bool is_approved(double before, double moved_share) {
    struct meta meta;
    meta_open(&meta, true);
    meta_choose(&meta, &(struct meta_survey){.work = 1, .objects = 8, .ranks = 2}, 0.5, false);
    return meta_approves(&meta, &(struct meta_outlook){before, 1, 1, 4, 32000000, moved_share});
}

TEST(a_dear_swap_needs_more_gain_than_a_slow_core_would_explain) {
    assert_false(is_approved(1.12, 0.5));
    assert_true(is_approved(1.12, 0.06));
    assert_true(is_approved(1.3, 0.5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_even_load_is_left_alone),
        cmocka_unit_test(a_steady_imbalance_is_mended_once_and_early),
        cmocka_unit_test(a_drift_costs_no_more_than_at_the_classic_period),
        cmocka_unit_test(what_cannot_be_mended_wastes_under_one_percent_and_a_change_is_still_seen),
        cmocka_unit_test(noise_that_plans_seem_to_mend_wastes_under_one_percent),
        cmocka_unit_test(a_step_that_slows_the_program_is_undone_and_seldom_tried_again),
        cmocka_unit_test(a_step_that_was_undone_by_chance_is_soon_taken_again),
        cmocka_unit_test(the_strategy_whose_plans_last_is_found),
        cmocka_unit_test(plans_that_are_too_dear_leave_refine_its_turn),
        cmocka_unit_test(a_strategy_that_was_too_dear_is_tried_again),
        cmocka_unit_test(a_dear_swap_needs_more_gain_than_a_slow_core_would_explain),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
