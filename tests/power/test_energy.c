/* Models of time and power, and the policies that choose a frequency from them. */
#include "power/profile.h"
#include "power/sensitivity.h"
#include "power/tag.h"

#include "unit.h"

/* The example profile of Tafani and Auweter (LRZ, 2016). */
static const struct operating_point lrz[] = {
    {1.2e9, 851, 83.27},  {1.3e9, 789, 86.98},  {1.4e9, 737, 91.17},  {1.5e9, 693, 95.72},
    {1.6e9, 649, 100.42}, {1.7e9, 611, 105.39}, {1.8e9, 578, 110.64}, {1.9e9, 548, 116.11},
    {2.0e9, 516, 122.21}, {2.1e9, 494, 128.30}, {2.2e9, 474, 135.03}, {2.3e9, 458, 141.80},
    {2.4e9, 440, 149.59}, {2.5e9, 426, 157.42}, {2.6e9, 412, 166.02}, {2.7e9, 400, 175.02}};

static const struct energy_policy site_rule = {
    .goal = ENERGY_THRESHOLDS,
    .usual_hertz = 2.3e9,
    .thresholds = {{2.4e9, 0.025}, {2.5e9, 0.05}, {2.6e9, 0.085}, {2.7e9, 0.12}},
    .threshold_count = 4};
static const struct energy_policy least = {.goal = ENERGY_LEAST};

static struct ladder lrz_ladder(void) {
    struct ladder ladder = {.count = COUNT_OF(lrz)};
    for (int i = 0; i < ladder.count; i++)
        ladder.states[i].hertz = lrz[i].hertz;
    return ladder;
}

static double ghz_on_table(struct energy_policy policy) {
    return lrz[energy_choose(&policy, lrz, COUNT_OF(lrz))].hertz / 1e9;
}

static double ghz_by_model(struct energy_policy policy, struct energy_model model) {
    const struct ladder ladder = lrz_ladder();
    return energy_choose_state(&policy, &model, &ladder).hertz / 1e9;
}

TEST(the_policies_give_the_published_answers) {
    assert_near(ghz_on_table(site_rule), 2.7, 1e-6);
    assert_near(ghz_on_table(least), 2.0, 1e-6);
    assert_near(ghz_on_table((struct energy_policy){.goal = ENERGY_LEAST_EDP}), 2.7, 1e-6);
    assert_near(ghz_on_table((struct energy_policy){.goal = ENERGY_SLOWDOWN, .slowdown = 0.1}), 2.4,
                1e-6);
    assert_near(ghz_on_table((struct energy_policy){.goal = ENERGY_SLOWDOWN, .slowdown = 5}), 2.0,
                1e-6);
}

static enum profile_state take_profile(struct profile *profile, double growth) {
    const struct ladder ladder = lrz_ladder();
    enum profile_state state = PROFILE_GOING;
    for (int window = 0; state == PROFILE_GOING; window++) {
        struct operating_point point =
            lrz[ladder_state_under(&ladder, profile_hertz(profile, &ladder))];
        point.seconds *= window ? pow(growth, window) : 100;
        state = profile_add(profile, point);
    }
    return state;
}

TEST(a_model_fitted_to_four_frequencies_predicts_the_rest) {
    struct profile profile = {};
    struct energy_model model;
    assert_int_equal(take_profile(&profile, 1), PROFILE_STEADY);
    assert_true(energy_fit(profile.points, PROFILE_POINTS, 2.7e9, &model));
    for (size_t i = 0; i < COUNT_OF(lrz); i++) {
        const struct operating_point point = energy_predict(&model, lrz[i].hertz);
        assert_near(400 * point.seconds / lrz[i].seconds, 1, 0.03);
        assert_near(point.watts / lrz[i].watts, 1, 0.01);
    }
    assert_near(ghz_by_model(site_rule, model), 2.7, 1e-6);
    assert_near(ghz_by_model(least, model), 2.0, 0.101);
}

TEST(a_program_whose_pace_keeps_changing_is_found_out) {
    assert_int_equal(take_profile(&(struct profile){}, 1.1), PROFILE_UNSTEADY);
    assert_false(
        energy_fit((struct operating_point[]){lrz[3], lrz[3]}, 2, 2.7e9, &(struct energy_model){}));
}

TEST(work_that_waits_for_memory_runs_slowly) {
    struct energy_model model = {2.7e9, 0.1, 60, 115, 2};
    assert_near(ghz_by_model(site_rule, model), 2.3, 1e-6);
    assert_near(ghz_by_model(least, model), 1.2, 1e-6);
    model.base_watts = model.dynamic_watts = 0;
    assert_near(
        ghz_by_model((struct energy_policy){.goal = ENERGY_SLOWDOWN, .slowdown = 0.051}, model),
        1.8, 1e-6);
}

TEST(a_tag_keeps_its_model_apart_from_simulated_ones) {
    const char *folder = text_of("%s/new/state", scratch_folder());
    setenv("XDG_STATE_HOME", folder, 1);
    const struct energy_model model = {2.7e9, 0.25, 60, 115, 2};
    struct energy_model recalled;
    struct problem problem;
    assert_true(tag_remember("wave", true, &model, &problem));
    assert_false(tag_recall("wave", false, &recalled, &problem));
    assert_string_equal(problem.text, "");
    assert_true(tag_recall("wave", true, &recalled, &problem));
    assert_memory_equal(&recalled, &model, sizeof model);

    assert_int_equal(rename(scratch_file("torn", "{\"top_hertz\": 2"),
                            text_of("%s/tern/energy-simulated/wave.json", folder)),
                     0);
    assert_false(tag_recall("wave", true, &recalled, &problem));
    assert_string_not_equal(problem.text, "");
}

static double learn(double truth, int pairs, int spoilt) {
    struct sensitivity sensitivity = {};
    uint64_t seed = 3;
    for (int i = 0; i < pairs; i++) {
        const double error = (i < spoilt ? 0.5 : 1) + 0.02 * noise(&seed);
        const struct timing fast = {0.8, 20 * sensitivity_stretch(truth, 0.8), 20};
        const struct timing slow = {0.6, 10 * sensitivity_stretch(truth, 0.6) * error, 10};
        sensitivity_learn(&sensitivity, i % 2 ? fast : slow, i % 2 ? slow : fast);
        sensitivity_learn(&sensitivity, fast, (struct timing){0.8, 1, 20});
        sensitivity_learn(&sensitivity, fast, (struct timing){0.4, 1e-3, 1});
    }
    return sensitivity_of(&sensitivity);
}

TEST(sensitivity_is_learnt_despite_noise) {
    assert_near(learn(0, 5, 0), 0, 0.05);
    assert_near(learn(0.3, 5, 0), 0.3, 0.05);
    assert_near(learn(0.6, 5, 1), 0.6, 0.07);
    assert_true(learn(1, 5, 2) == 1);
    assert_true(learn(0, 2, 0) == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_policies_give_the_published_answers),
        cmocka_unit_test(a_model_fitted_to_four_frequencies_predicts_the_rest),
        cmocka_unit_test(a_program_whose_pace_keeps_changing_is_found_out),
        cmocka_unit_test(work_that_waits_for_memory_runs_slowly),
        cmocka_unit_test(a_tag_keeps_its_model_apart_from_simulated_ones),
        cmocka_unit_test(sensitivity_is_learnt_despite_noise),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
