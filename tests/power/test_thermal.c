/* The governor against simulated chips, in simulated time. */
#include "power/governor.h"
#include "power/simulation.h"

#include "unit.h"

static constexpr double PERIOD = 0.025;
static constexpr double LIMIT = 70;

struct rig {
    struct simulation chip;
    struct governor governor;
    double activity;
    double die;       /* degrees for each watt that follow the power at once */
    double roughness; /* if not 0, the sensor is off by up to this, and gives whole degrees */
    bool broken;
    uint64_t seed;
};

struct span {
    double hottest, slowest, fastest, mean_speed;
};

static struct rig rig_of(int process) {
    struct rig rig = {.activity = 1};
    assert_true(simulation_load(&rig.chip, "", process, &(struct problem){""}));
    rig.governor = governor_start(&rig.chip.ladder, LIMIT);
    return rig;
}

static struct span run_for(struct rig *rig, double seconds) {
    struct span span = {.slowest = 1};
    const int samples = (int)lround(seconds / PERIOD);
    for (int i = 0; i < samples; i++) {
        const struct decision decision = governor_decide(&rig->governor, NO_DIRECTIVE);
        const double speed = ladder_speed(&rig->chip.ladder, decision.planned);
        const double joules = simulation_run(&rig->chip, decision.setting, rig->activity, PERIOD);
        const double celsius = rig->chip.celsius + rig->die * joules / PERIOD;
        const double read =
            rig->roughness > 0 ? round(celsius + rig->roughness * noise(&rig->seed)) : celsius;
        governor_observe(&rig->governor,
                         (struct measurement){rig->broken ? NAN : read, NAN, joules}, PERIOD,
                         rig->activity);
        span = (struct span){fmax(span.hottest, celsius), fmin(span.slowest, speed),
                             fmax(span.fastest, speed), span.mean_speed + speed / samples};
    }
    return span;
}

TEST(the_badly_cooled_chip_overheats_within_seconds_at_full_speed) {
    struct rig rig = rig_of(0);
    rig.governor = governor_start(&rig.chip.ladder, 0);
    const struct span span = run_for(&rig, 3);
    assert_between(span.hottest, 80, 100);
    assert_true(span.slowest == 1);
}

TEST(it_holds_the_limit_at_about_60_percent_without_oscillating) {
    struct rig rig = rig_of(0);
    assert_between(run_for(&rig, 10).hottest, LIMIT - 3, LIMIT);
    const struct span settled = run_for(&rig, 60);
    assert_between(settled.hottest, LIMIT - 1.3, LIMIT);
    assert_near(settled.mean_speed, 0.6, 0.02);
    assert_between(settled.fastest - settled.slowest, 0, 0.03);
    assert_false(rig.governor.thermal.wants_vacating);
}

TEST(a_well_cooled_chip_is_left_alone) {
    struct rig rig = rig_of(1);
    assert_true(run_for(&rig, 30).slowest == 1);
}

TEST(one_tuning_suits_quick_and_slow_chips_and_coarse_sensors) {
    static const double time_constants[] = {0.5, 2, 10, 40}, resistances[] = {2, 2.6, 3.2};
    for (int each = 0; each < 48; each++) {
        struct rig rig = rig_of(0);
        rig.chip.time_constant = time_constants[each % 4];
        rig.die = each / 12 % 2 ? 0.5 : 0;
        rig.chip.degrees_a_watt = resistances[each / 4 % 3] - rig.die;
        rig.roughness = each < 24 ? 0 : 0.5;
        assert_between(run_for(&rig, 200).hottest, LIMIT - 2, LIMIT + 1);
        const struct span settled = run_for(&rig, 20);
        assert_between(settled.hottest, LIMIT - 2, LIMIT + 1);
        assert_between(settled.fastest - settled.slowest, 0, each < 24 ? 0.04 : 0.1);
        assert_false(rig.governor.thermal.wants_vacating);
    }
}

TEST(a_burst_after_an_easy_spell_stays_within_a_degree) {
    for (int tenths = 0; tenths < 10; tenths++) {
        struct rig rig = rig_of(0);
        rig.activity = tenths / 10.0;
        (void)run_for(&rig, 30);
        rig.activity = 1;
        assert_between(run_for(&rig, 20).hottest, LIMIT - 2, LIMIT + 1);
    }
}

static double seconds_until_vacating_is(struct rig *rig, bool wanted) {
    int samples = 0;
    for (; rig->governor.thermal.wants_vacating != wanted; samples++) {
        assert_between(run_for(rig, PERIOD).hottest, 0, LIMIT + 1);
        assert_between(samples * PERIOD, 0, 100);
    }
    return samples * PERIOD;
}

TEST(a_chip_too_hot_at_its_lowest_speed_is_vacated_for_ever_longer) {
    struct rig rig = rig_of(0);
    rig.chip.degrees_a_watt = 5.5;
    double away = 0;
    for (int round = 0; round < 4; round++) {
        rig.activity = 1;
        assert_between(seconds_until_vacating_is(&rig, true), 1, 20);
        rig.activity = 0;
        away = seconds_until_vacating_is(&rig, false);
        assert_between(rig.chip.celsius, 0, LIMIT - 8);
    }
    assert_near(away, 16, 0.1);
}

TEST(a_failed_sensor_never_reads_as_cool) {
    struct rig rig = rig_of(0);
    (void)run_for(&rig, 10);
    const double before = rig.governor.thermal.speed;
    rig.broken = true;
    const struct span glitch = run_for(&rig, 0.1);
    assert_near(glitch.slowest, before, 1e-6);
    assert_between(run_for(&rig, 2).fastest, 0, before + 1e-6);
    assert_near(run_for(&rig, 30).fastest, 0.4, 1e-6);
    assert_true(rig.governor.thermal.wants_vacating);
    rig.broken = false;
    assert_between(run_for(&rig, 10).hottest, LIMIT - 3, LIMIT + 1);
    assert_false(rig.governor.thermal.wants_vacating);
}

TEST(sleeping_alone_holds_the_limit_too) {
    struct rig rig = rig_of(0);
    rig.chip.ladder.states[0] = rig.chip.ladder.states[rig.chip.ladder.count - 1];
    rig.chip.ladder.count = 1;
    rig.governor = governor_start(&rig.chip.ladder, LIMIT);
    assert_between(run_for(&rig, 20).hottest, LIMIT - 2, LIMIT);
    assert_near(run_for(&rig, 5).mean_speed, 0.44, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_badly_cooled_chip_overheats_within_seconds_at_full_speed),
        cmocka_unit_test(it_holds_the_limit_at_about_60_percent_without_oscillating),
        cmocka_unit_test(a_well_cooled_chip_is_left_alone),
        cmocka_unit_test(one_tuning_suits_quick_and_slow_chips_and_coarse_sensors),
        cmocka_unit_test(a_burst_after_an_easy_spell_stays_within_a_degree),
        cmocka_unit_test(a_chip_too_hot_at_its_lowest_speed_is_vacated_for_ever_longer),
        cmocka_unit_test(a_failed_sensor_never_reads_as_cool),
        cmocka_unit_test(sleeping_alone_holds_the_limit_too),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
