/* Schedules, what is saved of a knob, the timing of a round, and the flags. */
#include "runtime/options.h"
#include "runtime/tuning/knobs.h"
#include "runtime/tuning/laps.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <string.h>

static const tern_knob_ TILE = {.name = "tile", .least = 2, .most = 50, .start = 10};

static struct knob opened(const tern_knob_ *declared, const struct tuning_options *options) {
    struct knob knob;
    struct text problem = {};
    knob_open(&knob, declared, options, &problem);
    assert_string_equal(problem.chars, "");
    return knob;
}

static struct knob tile(void) {
    return opened(&TILE, &(struct tuning_options){});
}

TEST(a_change_replaces_only_what_comes_after_it) {
    struct schedule schedule = tile().schedule;
    schedule_set(&schedule, 5, 20);
    schedule_set(&schedule, 9, 30);
    schedule_set(&schedule, 7, 40);
    schedule_set(&schedule, 8, 40);
    const int64_t expected[] = {10, 10, 10, 10, 10, 20, 20, 40, 40, 40, 40};
    for (uint64_t step = 0; step < COUNT_OF(expected); step++)
        assert_int_equal(schedule_value(&schedule, step), expected[step]);
    assert_int_equal(schedule.count, 3);
}

TEST(forgetting_spares_step_0_and_the_steps_still_needed) {
    struct schedule full = tile().schedule;
    for (int64_t i = 1; schedule_has_room(&full); i++)
        schedule_set(&full, 3 * (uint64_t)i, 100 + i);
    for (uint64_t lowest = 1; lowest < 1000; lowest++) {
        struct schedule schedule = full;
        schedule_forget_before(&schedule, lowest);
        assert_int_equal(schedule_has_room(&schedule), lowest >= 6);
        assert_int_equal(schedule_value(&schedule, 0), 10);
        for (uint64_t step = lowest; step < 1000; step += 1 + (step - lowest) / 4)
            assert_int_equal(schedule_value(&schedule, step), schedule_value(&full, step));
    }
}

/* Restores a knob whose best value was 20, with a trial of 45 in steps 8 to 11. */
static bool restore_trial(struct knob *into, uint64_t unread) {
    struct knob old = tile();
    schedule_set(&old.schedule, 4, 20);
    schedule_set(&old.schedule, 8, 45);
    schedule_set(&old.schedule, 12, 20);
    json_t *saved = knob_save(&old);
    const bool holds = knob_restore(into, saved, unread);
    json_decref(saved);
    return holds;
}

TEST(a_restore_keeps_the_steps_that_were_read_and_ends_a_trial) {
    struct knob knob = tile();
    assert_true(restore_trial(&knob, 10));
    assert_int_equal(schedule_value(&knob.schedule, 3), 10);
    assert_int_equal(schedule_value(&knob.schedule, 9), 45);
    assert_int_equal(schedule_value(&knob.schedule, 10), 20);
}

TEST(a_value_fixed_at_a_restart_waits_for_a_new_step) {
    struct knob knob = opened(
        &TILE, &(struct tuning_options){.settings = {{"tile", 7, true}}, .setting_count = 1});
    assert_false(restore_trial(&knob, 10));
    assert_int_equal(schedule_value(&knob.schedule, 9), 45);
    assert_int_equal(schedule_value(&knob.schedule, 10), 7);
}

TEST(a_narrower_build_gets_values_in_its_range) {
    const tern_knob_ narrow = {.name = "tile", .least = 15, .most = 30, .start = 16};
    struct knob knob = opened(&narrow, &(struct tuning_options){});
    assert_false(restore_trial(&knob, 10));
    assert_int_equal(schedule_value(&knob.schedule, 0), 15);
    assert_int_equal(schedule_value(&knob.schedule, 9), 30);
    assert_int_equal(knob_best(&knob), 20);
}

static void assert_starts_afresh(json_t *saved) {
    struct knob knob = tile();
    schedule_set(&knob.schedule, 3, 33);
    assert_false(knob_restore(&knob, saved, 5));
    assert_int_equal(knob.schedule.count, 1);
    assert_int_equal(knob_best(&knob), TILE.start);
    json_decref(saved);
}

TEST(malformed_saved_values_are_dropped) {
    const char *const lists[] = {"null",
                                 "7",
                                 "[]",
                                 "{}",
                                 "[[]]",
                                 "[[0]]",
                                 "[[1,5]]",
                                 "[[-1,5]]",
                                 "[[0,\"5\"]]",
                                 "[[0,5.5]]",
                                 "[[0,5],[0,6]]",
                                 "[[0,5],[9,6],[3,7]]",
                                 "[[0,5],[-4,6]]",
                                 "[[0,5],null]"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_starts_afresh(json_loads(lists[i], JSON_DECODE_ANY, nullptr));
        assert_starts_afresh(
            json_pack("{so}", "changes", json_loads(lists[i], JSON_DECODE_ANY, nullptr)));
    }
    json_t *endless = json_array();
    for (int step = 0; step <= MOST_CHANGES; step++)
        json_array_append_new(endless, json_pack("[ii]", step, 3 + step % 2));
    assert_starts_afresh(json_pack("{so}", "changes", endless));
    assert_starts_afresh(nullptr);
}

TEST(impossible_declarations_are_named) {
    const struct {
        tern_knob_ knob;
        const char *words;
    } cases[] = {
        {{"k", 5, 4, 5, 0, nullptr, 0}, "TERN_KNOB(k, 5, 4, 5): its least value is above"},
        {{"k", 1, 4, 0, 0, nullptr, 0}, "start is outside"},
        {{"k", 1, INT64_MAX, 1, 0, nullptr, 0}, "32 bits"},
        {{"k", 1, 4, 1, 64, nullptr, 0}, "effects are not"},
        {{"k", 1, 4, 1, TERN_MORE_MEMORY | TERN_LESS_MEMORY, nullptr, 0}, "more and less"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct knob knob;
        struct text problem = {};
        knob_open(&knob, &cases[i].knob, &(struct tuning_options){}, &problem);
        assert_non_null(strstr(problem.chars, cases[i].words));
    }
    (void)opened(&(tern_knob_){"k", 1, 4, 1, TERN_LESS_GRAIN | TERN_MORE_MEMORY, nullptr, 0},
                 &(struct tuning_options){});
}

/* One object a rank, each `lag` steps behind the one before, until the first has read at `end`. A
 * step takes 1 s, or 3 s in the second stretch. */
static struct timing timed(uint64_t lag, uint64_t every, uint64_t end) {
    const struct course course = {100, 10, false};
    struct laps all = {};
    for (uint64_t rank = 0; rank < 3; rank++) {
        struct laps own = {.watts = {10, 20, 10}};
        double time = (double)(rank * lag);
        for (uint64_t step = 90; step <= end - rank * lag; step++) {
            if (step % every == 0)
                laps_note(&own, course, step, time);
            time += step >= 110 && step < 120 ? 3 : 1;
        }
        laps_merge(&all, &own);
    }
    return laps_timing(&all);
}

TEST(each_stretch_is_timed_apart_from_the_others) {
    for (uint64_t lag = 0; lag < 8; lag++) {
        const struct timing timing = timed(lag, 1 + lag % 2, 150);
        assert_true(timing.measured && !timing.unfinished);
        for (enum stretch i = 0; i < STRETCHES; i++) {
            assert_float_equal(timing.seconds[i], (i == DURING ? 3 : 1), 1e-6);
            assert_float_equal(timing.joules[i], (i == DURING ? 180 : 30), 1e-6);
        }
    }
}

TEST(late_objects_and_rare_readings_are_noticed) {
    assert_false(timed(0, 1, 134).unfinished);
    assert_true(timed(4, 1, 134).unfinished);
    assert_false(timed(0, 10, 150).measured);
}

TEST(a_very_slow_trial_is_given_up) {
    const double slowdowns[] = {2.5, 20};
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++) {
        struct laps laps = {};
        double time = 0;
        for (uint64_t step = 100; step < 140 && !laps.overrun; step++) {
            laps_note(&laps, (struct course){100, 10, true}, step, time);
            time += step >= 110 && step < 120 ? slowdowns[i] : 1;
        }
        const struct timing timing = laps_timing(&laps);
        assert_true(timing.measured && !timing.unfinished);
        assert_int_equal(timing.given_up_after, i ? 3 : 0);
        assert_true(timing.seconds[DURING] >= slowdowns[i] / 2 && timing.seconds[AFTER] == 1);
    }
}

TEST(only_a_far_quicker_trial_can_do_without_its_power) {
    const double paces[] = {0.1, 0.9};
    for (size_t i = 0; i < COUNT_OF(paces); i++) {
        struct laps laps = {.watts = {10, NAN, 10}};
        double time = 0;
        for (uint64_t step = 100; step < 140; step++) {
            laps_note(&laps, (struct course){100, 10, true}, step, time);
            time += step >= 110 && step < 120 ? paces[i] : 1;
        }
        const double joules = laps_timing(&laps).joules[DURING];
        assert_true(i ? isnan(joules) : fabs(joules - 1) < 1e-6);
    }
}

static bool flags_are_good(struct options *options, const char *first, const char *second) {
    char *argv[] = {"program", (char *)first, (char *)second, nullptr};
    int argc = second ? 3 : 2;
    struct text problem = {};
    options_read(options, &argc, argv, &problem);
    return !problem.length;
}

TEST(settings_add_up_and_the_last_of_a_knob_holds) {
    static struct options options;
    assert_true(flags_are_good(&options, "--tern-knob= a = -3 , b=4\r", "--tern-knob-start=b=5"));
    const struct knob_setting *settings = options.tuning.settings;
    assert_int_equal(options.tuning.setting_count, 2);
    assert_true(!strcmp(settings[0].name, "a") && settings[0].value == -3 && settings[0].fixed);
    assert_true(!strcmp(settings[1].name, "b") && settings[1].value == 5 && !settings[1].fixed);
    assert_true(flags_are_good(&options, "--tern-tune=Energy", "--tern-tune-budget=2"));
    assert_true(options.tuning.goal == TUNE_ENERGY && options.tuning.budget == 0.02);
}

TEST(bad_flags_are_refused) {
    static struct options options;
    const char *const flags[] = {
        "--tern-knob=",
        "--tern-knob=a",
        "--tern-knob=a=",
        "--tern-knob==4",
        "--tern-knob=a=1.5",
        "--tern-knob=a=1,",
        "--tern-knob=a=1 b=2",
        "--tern-tune=fast",
        "--tern-tune-budget=0",
        "--tern-tune-budget=nan",
        "--tern-knob=a=1,b=1,c=1,d=1,e=1,f=1,g=1,h=1,i=1,j=1,k=1,l=1,m=1,n=1,o=1,p=1,q=1",
        "--tern-knob=a123456789012345678901234567890123456789012345678901234567890123=1"};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        assert_false(flags_are_good(&options, flags[i], nullptr));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_replaces_only_what_comes_after_it),
        cmocka_unit_test(forgetting_spares_step_0_and_the_steps_still_needed),
        cmocka_unit_test(a_restore_keeps_the_steps_that_were_read_and_ends_a_trial),
        cmocka_unit_test(a_value_fixed_at_a_restart_waits_for_a_new_step),
        cmocka_unit_test(a_narrower_build_gets_values_in_its_range),
        cmocka_unit_test(malformed_saved_values_are_dropped),
        cmocka_unit_test(impossible_declarations_are_named),
        cmocka_unit_test(each_stretch_is_timed_apart_from_the_others),
        cmocka_unit_test(late_objects_and_rare_readings_are_noticed),
        cmocka_unit_test(a_very_slow_trial_is_given_up),
        cmocka_unit_test(only_a_far_quicker_trial_can_do_without_its_power),
        cmocka_unit_test(settings_add_up_and_the_last_of_a_knob_holds),
        cmocka_unit_test(bad_flags_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
