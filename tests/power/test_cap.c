/* Dividing a cap, and keeping to a share of it, in simulated time. */
#include "power/budget.h"
#include "power/governor.h"
#include "power/simulation.h"

#include "unit.h"

static constexpr int CHIPS = 4;
static constexpr int SAMPLES_A_SECOND = 40;
static constexpr int SAMPLES = 20 * SAMPLES_A_SECOND;

static constexpr double PERIOD = 1.0 / SAMPLES_A_SECOND;

static struct simulation usual_chip(void) {
    struct simulation chip;
    assert_true(simulation_load(&chip, "", 1, &(struct problem){""}));
    return chip;
}

static void fill(struct share *shares, const struct ladder *ladder, const double *demands) {
    for (int i = 0; i < CHIPS; i++)
        shares[i] =
            (struct share){.ladder = *ladder, .ranks = 1, .most_speed = 1, .demand = demands[i]};
}

static double speed_of(const struct share *share) {
    return ladder_speed_within(&share->ladder, share->watts, share->ladder.count - 1);
}

static double sum_of(const struct share *shares) {
    double watts = 0;
    for (int i = 0; i < CHIPS; i++)
        watts += shares[i].watts;
    return watts;
}

TEST(speed_and_power_are_each_others_inverse) {
    const struct ladder ladder = usual_chip().ladder;
    for (int percent = 5; percent <= 100; percent++) {
        const double speed = percent / 100.0;
        assert_near(ladder_speed(&ladder, ladder_setting(&ladder, speed, ladder.count - 1)), speed,
                    1e-5);
        assert_near(ladder_speed_within(&ladder, ladder_watts_at(&ladder, speed), ladder.count - 1),
                    speed, 1e-5);
    }
}

/* The states and the budget of Barker, Friese, Kerbyson and Tallent, "Dynamic power steering"
 * (ModSim 2017). They give no idle power, so sleeping saves next to nothing here. */
TEST(steering_gives_the_published_states) {
    const struct ladder ladder = {15.5, 3, {{1.4e9, 15.6}, {1.7e9, 18.0}, {2.1e9, 21.1}}};
    static const struct {
        double loads[CHIPS], ghz[CHIPS];
    } cases[] = {
        {{1, 0.6, 0.6, 0.6}, {2.1, 1.4, 1.4, 1.4}},
        {{0.6, 0.79, 1, 0.6}, {1.4, 1.7, 2.1, 1.4}},
        {{1, 1, 1, 1}, {1.7, 1.7, 1.7, 1.7}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct share shares[CHIPS];
        fill(shares, &ladder, cases[i].loads);
        budget_divide(shares, CHIPS, CHIPS * 18.0, true);
        assert_between(sum_of(shares), 0, CHIPS * 18.0 + 1e-9);
        for (int chip = 0; chip < CHIPS; chip++) {
            const double afforded = 2.1 * speed_of(&shares[chip]);
            assert_near(afforded, cases[i].ghz[chip], 1e-3);
        }
    }
}

TEST(an_equal_split_goes_by_ranks_and_ignores_demand) {
    struct share shares[CHIPS];
    const struct ladder ladder = usual_chip().ladder;
    fill(shares, &ladder, (double[]){9, 1, 1, 1});
    shares[3].ranks = 2;
    budget_divide(shares, CHIPS, 50, false);
    assert_near(shares[0].watts, 10, 1e-3);
    assert_near(shares[3].watts, 20, 1e-3);
}

TEST(what_a_hot_chip_cannot_use_goes_to_the_others) {
    struct share shares[CHIPS];
    const struct ladder ladder = usual_chip().ladder;
    fill(shares, &ladder, (double[]){1, 1, 1, 1});
    shares[0].most_speed = 0.35;
    budget_divide(shares, CHIPS, 60, true);
    assert_between(shares[0].fair, 8, 8.2);
    assert_between(shares[1].fair, 17.2, 17.4);
}

TEST(no_division_exceeds_the_cap_or_starves_a_chip) {
    uint64_t seed = 1;
    const struct ladder ladder = usual_chip().ladder;
    for (int trial = 0; trial < 500; trial++) {
        struct share shares[CHIPS];
        fill(shares, &ladder, (double[]){0, 0, 0, 0});
        for (int i = 0; i < CHIPS; i++) {
            shares[i].demand = fmax(0, noise(&seed));
            shares[i].most_speed = 0.6 + 0.4 * noise(&seed);
            ladder_scale(&shares[i].ladder, 1 + 0.3 * noise(&seed));
        }
        const double cap = budget_least(shares, CHIPS) + 40 * (1 + noise(&seed));
        budget_divide(shares, CHIPS, cap, trial % 2);
        assert_near(sum_of(shares), cap, 1e-6);
        for (int i = 0; i < CHIPS; i++)
            assert_between(shares[i].watts, budget_least(&shares[i], 1), cap);
    }
}

TEST(a_ramp_moves_only_through_what_the_chips_can_draw) {
    struct share shares[CHIPS];
    const struct ladder ladder = usual_chip().ladder;
    fill(shares, &ladder, (double[]){1, 1, 1, 1});
    assert_near(budget_ramp(shares, CHIPS, 0, 60, 1), budget_least(shares, CHIPS) + 1, 1e-9);
    assert_near(budget_ramp(shares, CHIPS, 1000, 60, 1), 79, 1e-9);
    assert_near(budget_ramp(shares, CHIPS, 59.5, 60, 1), 60, 1e-9);
}

/* Chips of unknown silicon in lockstep, whose heavy load moves on every two seconds. Returns the
 * steps made, and the fullest second's watts. */
static double run_job(double cap, bool steering, double *peak) {
    struct simulation chips[CHIPS];
    struct governor governors[CHIPS];
    struct share shares[CHIPS];
    double joules[SAMPLES] = {}, steps = 0, window = 0;
    uint64_t seed = 7;
    for (int i = 0; i < CHIPS; i++) {
        chips[i] = usual_chip();
        chips[i].silicon = 0.9 + 0.1 * i;
        governors[i] = governor_start(&chips[i].ladder, 0);
        shares[i] = (struct share){chips[i].ladder, 1, 1, 0, cap / CHIPS, cap / CHIPS};
    }
    *peak = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double rate = INFINITY;
        for (int i = 0; i < CHIPS; i++) {
            const struct directive directive = {shares[i].watts, shares[i].fair, INFINITY, false};
            const struct setting setting = governor_decide(&governors[i], directive).setting;
            const double drawn = simulation_run(&chips[i], setting, 1, PERIOD);
            const double counted = drawn * (1 + 0.04 * noise(&seed));
            governor_observe(&governors[i], (struct measurement){NAN, NAN, counted}, PERIOD, 1);
            shares[i].ladder = governors[i].ladder;
            shares[i].demand = sample / (2 * SAMPLES_A_SECOND) % CHIPS == i ? 3 : 1;
            rate = fmin(rate, ladder_speed(&chips[i].ladder, setting) / shares[i].demand);
            joules[sample] += drawn;
        }
        steps += rate * PERIOD;
        window +=
            joules[sample] - (sample < SAMPLES_A_SECOND ? 0 : joules[sample - SAMPLES_A_SECOND]);
        *peak = fmax(*peak, window);
        if (sample % 2)
            budget_divide(shares, CHIPS, cap, steering);
    }
    return steps;
}

TEST(no_second_is_over_the_cap_and_steering_pays) {
    double peak;
    const double equal = run_job(44, false, &peak);
    assert_between(peak, 0.95 * 44, 1.02 * 44);
    const double steered = run_job(44, true, &peak);
    assert_between(peak, 0.95 * 44, 1.02 * 44);
    assert_between(steered / equal, 1.5, 2);
}

TEST(a_chip_that_is_nothing_like_the_guess_keeps_to_its_share) {
    struct simulation chip = usual_chip();
    struct governor governor = governor_start(&chip.ladder, 0);
    chip.silicon = 3;
    chip.ladder.idle_watts = 7;
    double joules = 0;
    for (int sample = 1; sample <= SAMPLES; sample++) {
        const struct setting setting =
            governor_decide(&governor, (struct directive){35, 35, INFINITY, false}).setting;
        /* Its work gets hungrier half way. */
        chip.silicon = sample < SAMPLES / 2 ? 3 : 4;
        const double drawn = simulation_run(&chip, setting, 1, PERIOD);
        governor_observe(&governor, (struct measurement){NAN, NAN, drawn}, PERIOD, 1);
        joules += drawn;
        if (sample % SAMPLES_A_SECOND == 0) {
            assert_between(joules, 0.95 * 35, 1.02 * 35);
            joules = 0;
        }
    }
}

TEST(a_failed_or_stuck_counter_never_reads_as_thrifty) {
    const struct ladder ladder = usual_chip().ladder;
    const struct directive ample = {100, 100, INFINITY, false};
    for (int stuck = 0; stuck < 2; stuck++) {
        struct governor governor = governor_start(&ladder, 0);
        assert_true(ladder_speed(&ladder, governor_decide(&governor, ample).setting) == 1);
        governor_observe(&governor, (struct measurement){NAN, NAN, stuck ? 0 : NAN}, 0.3, 1);
        assert_near(ladder_speed(&ladder, governor_decide(&governor, ample).setting), 0.4, 1e-6);
        governor_observe(&governor, (struct measurement){NAN, NAN, 0.3 * 20 + 0.1 * 8}, 0.1, 1);
        assert_true(ladder_speed(&ladder, governor_decide(&governor, ample).setting) == 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speed_and_power_are_each_others_inverse),
        cmocka_unit_test(steering_gives_the_published_states),
        cmocka_unit_test(an_equal_split_goes_by_ranks_and_ignores_demand),
        cmocka_unit_test(what_a_hot_chip_cannot_use_goes_to_the_others),
        cmocka_unit_test(no_division_exceeds_the_cap_or_starves_a_chip),
        cmocka_unit_test(a_ramp_moves_only_through_what_the_chips_can_draw),
        cmocka_unit_test(no_second_is_over_the_cap_and_steering_pays),
        cmocka_unit_test(a_chip_that_is_nothing_like_the_guess_keeps_to_its_share),
        cmocka_unit_test(a_failed_or_stuck_counter_never_reads_as_thrifty),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
