/* The report's bookkeeping, on made-up samples. */
#include "checks.h"
#include "runtime/report/history.h"
#include "runtime/report/timeline.h"
#include "runtime/report/traffic.h"

#include <math.h>
#include <string.h>

static void add(struct history *history, struct sample sample, double busy) {
    struct sample *whole = test_malloc(sample_size(1));
    *whole = sample;
    whole->row_count = 1;
    whole->rows[0] = (struct row){ROW_ENTRY, 0, {busy, 10, 2, 16}, ""};
    history_add_sample(history, whole, (struct legend){LIST("sweep"), nullptr});
    test_free(whole);
}

static void run_plainly(struct history *history, int process, double from, double to) {
    add(history,
        (struct sample){from, to, .celsius = NAN, .hertz = NAN, .watts = NAN, .joules = NAN,
                        .process = process},
        (to - from) / 2);
}

static void happen(struct history *history, const char *kind, double now, double seconds) {
    history_add_event(history, kept(json_pack("{ss sf}", "event", kind, "seconds", seconds)), now);
}

static json_t *finish(struct history *history) {
    json_t *whole = kept(history_whole(history));
    history_close(history);
    return whole;
}

static size_t size_of(const json_t *json) {
    return json_dumpb(json, nullptr, 0, JSON_COMPACT);
}

TEST(time_and_readings_add_up) {
    struct history *history = history_open(nullptr, nullptr);
    add(history,
        (struct sample){0, 1, 0.125, .celsius = 80, .hertz = 3e9, .joules = 30, .ranks = 2}, 0.75);
    add(history,
        (struct sample){1, 4, 0.125, .celsius = 60, .hertz = 1e9, .watts = 10, .joules = 30,
                        .ranks = 2, .simulated = true},
        0.75);
    run_plainly(history, 1, 0, 4);
    const json_t *report = finish(history);
    assert_near(number(report, "ranks/0/busy"), 1.5, 1e-9);
    assert_near(number(report, "ranks/0/runtime"), 0.25, 1e-9);
    assert_near(number(report, "ranks/0/idle"), 2.25, 1e-9);
    assert_near(number(report, "ranks/0/max_temp_c"), 80, 0);
    assert_near(number(report, "ranks/0/energy_j"), 60, 1e-9);
    assert_near(number(report, "ranks/0/mean_frequency_hz"), 1.5e9, 1);
    assert_true(json_is_true(dig(report, "ranks/0/simulated")));
    assert_true(json_is_null(dig(report, "ranks/1/max_temp_c")));
    assert_true(json_is_false(dig(report, "ranks/1/simulated")));
    assert_near(number(report, "totals/busy"), 3.5, 1e-9);
    assert_near(number(report, "entries/sweep/bytes"), 48, 0);
    assert_near(number(report, "timeline/bin_seconds"), 1.0 / 32, 0);
    assert_near(number(report, "timeline/busy_percent/0/31"), 75, 0);
    assert_near(number(report, "timeline/busy_percent/0/32"), 25, 0);
    assert_near(number(report, "timeline/max_temp_c/0"), 80, 1e-9);
    assert_near(number(report, "timeline/power_w/127"), 20, 1e-9);
}

TEST(a_year_makes_no_larger_a_report_and_keeps_rare_events) {
    struct history *history = history_open(nullptr, nullptr);
    enum { HOURS = 8760 };
    for (int hour = 0; hour < HOURS; hour++) {
        run_plainly(history, 0, 3600.0 * hour, 3600.0 * (hour + 1));
        happen(history, hour == 5 ? "resize" : "checkpoint", 3600.0 * hour, 0.5);
    }
    assert_in_range(size_of(kept(history_brief(history))), 1, 2000);
    const json_t *report = finish(history);
    assert_in_range(size_of(report), 1, 100 * HISTORY_MOST_EVENTS);
    assert_in_range(json_array_size(dig(report, "timeline/busy_percent/0")), TIMELINE_BINS / 2,
                    TIMELINE_BINS);
    assert_near(number(report, "timeline/busy_percent/0/0"), 50, 0);
    assert_near(number(report, "event_totals/checkpoint/count"), HOURS - 1, 0);
    assert_near(number(report, "event_totals/checkpoint/seconds"), 0.5 * (HOURS - 1), 1e-6);
    assert_non_null(first_event(report, "resize"));
}

TEST(many_ranks_share_rows) {
    struct history *history = history_open(nullptr, nullptr);
    for (int process = 0; process < 3000; process++)
        run_plainly(history, process, 0, 0.01);
    assert_in_range(size_of(kept(history_brief(history))), 1, 2000);
    const json_t *report = finish(history);
    assert_near(number(report, "timeline/ranks_a_row"), 4, 0);
    assert_int_equal(json_array_size(dig(report, "timeline/busy_percent")), 750);
    assert_near(number(report, "timeline/busy_percent/749/0"), 50, 0);

    struct traffic traffic;
    traffic_open(&traffic, nullptr);
    traffic_add(&traffic, 1, 63, 5);
    traffic_add(&traffic, 2, 60, 6);
    traffic_add(&traffic, 200, 0, 7);
    const json_t *matrix = kept(traffic_json(&traffic));
    assert_near(number(matrix, "ranks_a_row"), 4, 0);
    assert_near(number(matrix, "bytes/0/15"), 11, 0);
    assert_near(number(matrix, "bytes/50/0"), 7, 0);
    assert_near(number(matrix, "bytes/1/31"), 0, 0);
}

TEST(each_failure_undoes_only_its_own_time) {
    struct history *history = history_open(nullptr, nullptr);
    run_plainly(history, 0, 0, 10);
    const json_t *checkpoint = kept(history_brief(history));
    run_plainly(history, 0, 10, 14);
    history = history_open(finish(history), checkpoint);
    history_resume(history, 16, 10);
    happen(history, "failure", 16, 1);
    run_plainly(history, 0, 16, 18);
    history = history_open(finish(history), checkpoint);
    history_resume(history, 19, 10);
    happen(history, "failure", 19, 1);
    const json_t *report = finish(history);
    assert_near(number(report, "events/0/undone"), 5, 1e-9);
    assert_near(number(report, "events/1/undone"), 2, 1e-9);
    assert_near(number(report, "totals/undone"), 7, 1e-9);
    assert_near(number(report, "totals/busy"), 8, 1e-9);
    assert_true(json_is_null(dig(report, "timeline/busy_percent/0/120")));
}

TEST(a_checkpoint_makes_up_for_an_old_or_missing_file) {
    struct history *history = history_open(nullptr, nullptr);
    run_plainly(history, 0, 0, 2);
    happen(history, "balance", 1, 0);
    const json_t *old = kept(json_deep_copy(kept(history_whole(history))));
    run_plainly(history, 0, 2, 6);
    happen(history, "mask", 5, 0);
    const json_t *checkpoint = kept(history_brief(history));
    history_close(history);
    for (int missing = 0; missing < 2; missing++) {
        const json_t *report = finish(history_open(missing ? nullptr : old, checkpoint));
        assert_near(number(report, "entries/sweep/seconds"), 3, 1e-9);
        assert_int_equal(json_array_size(dig(report, "events")), 2);
        assert_near(field_real(report, "details_from"), missing ? 6 : 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_and_readings_add_up),
        cmocka_unit_test(a_year_makes_no_larger_a_report_and_keeps_rare_events),
        cmocka_unit_test(many_ranks_share_rows),
        cmocka_unit_test(each_failure_undoes_only_its_own_time),
        cmocka_unit_test(a_checkpoint_makes_up_for_an_old_or_missing_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
