/* The tern command, as a user runs it. In the sample, rank 1 stopped before phase 30. */
#include "cases.h"

#include <jansson.h>

static const char SAMPLE[] = SOURCE_DIR "/tests/lb/sample";

#define TERN(...) RUN(.program = "tern", .args = LIST(__VA_ARGS__))

typedef struct result {
    double before, after, bound, seconds;
    int moved;
} result;

static json_t *json_of(const struct outcome *outcome) {
    assert_succeeded(outcome);
    json_t *json = json_loads(outcome->out, 0, nullptr);
    assert_outcome(outcome, json != nullptr);
    return json;
}

static result result_of(const struct outcome *outcome) {
    json_t *json = json_of(outcome);
    result r = {};
    const int status =
        json_unpack(json, "{sf sf sf si sf !}", "before", &r.before, "after", &r.after, "bound",
                    &r.bound, "moved", &r.moved, "seconds", &r.seconds);
    assert_outcome(outcome, status == 0 && r.seconds >= 0);
    json_decref(json);
    return r;
}

static void one_strategy_on_one_phase(void **) {
    const result r = result_of(TERN("replay", SAMPLE, "--lb", "refine", "--phase", "10", "--json"));
    assert_near(r.before, 1.5);
    assert_near(r.after, 1);
    assert_near(r.bound, 1);
    assert_int_equal(r.moved, 1);
}

static void the_default_is_the_last_whole_phase(void **) {
    const result r = result_of(TERN("replay", "--json", "--lb=refine", SAMPLE));
    assert_near(r.before, 1.8);
    assert_near(r.after, 1.5);
    assert_near(r.bound, 1.5);
    assert_printed(TERN("replay", SAMPLE), "recorded phases: 10 20\nphase 20: 2 ranks, 3 objects");
}

static void all_strategies_are_compared(void **) {
    const struct outcome *table = TERN("replay", SAMPLE, "--phase", "10");
    assert_succeeded(table);
    assert_printed(table, "(before)      1.500          0              0             640");
    assert_printed(table, "refine        1.000          1            200               0");
    json_t *json = json_of(TERN("replay", SAMPLE, "--phase", "10", "--json"));
    const json_t *strategies = json_object_get(json, "strategies");
    for (size_t i = 0; i < lb_strategy_count; i++) {
        assert_int_equal(count_lines_starting(table->out, lb_strategies[i].name), 1);
        assert_non_null(json_object_get(strategies, lb_strategies[i].name));
    }
    const json_t *rotate = json_object_get(strategies, "rotate");
    assert_int_equal(json_integer_value(json_object_get(rotate, "moved_bytes")), 700);
    json_decref(json);
}

static void a_saved_case_replays_alike(void **) {
    const char *folder = scratch_folder();
    const char *const *generate =
        LIST("replay", "--generate", "ramp", "--objects", "600", "--ranks", "12", "--seed", "3",
             "--save", folder, "--lb", "graph", "--json");
    const result made = result_of(RUN(.program = "tern", .args = generate));
    const result read = result_of(TERN("replay", folder, "--lb", "graph", "--json"));
    assert_at_most(1.5, made.before);
    assert_at_most(made.after, 1.03);
    assert_near(read.before, made.before);
    assert_near(read.after, made.after);
    assert_int_equal(read.moved, made.moved);
    assert_refused(RUN(.program = "tern", .args = generate), "tern: ", LIST(folder, "not empty"));
}

static void help_and_version(void **) {
    assert_printed(TERN("--help"), "replay");
    assert_printed(TERN("--version"), "tern 0.");
    const struct outcome *help = TERN("replay", "--help");
    assert_succeeded(help);
    assert_printed(help, "diffuse");
    assert_printed(help, "hotspot");
}

static void bad_input_gets_one_message(void **) {
    const char *broken = put_json(scratch_folder(), "data.0.json", "{'phases':[}");
    const struct {
        const char *const *args;
        int status;
        const char *cause;
    } cases[] = {
        {nullptr, 2, "no command"},
        {LIST("replya"), 2, "unknown command 'replya'"},
        {LIST("replay"), 2, "one folder"},
        {LIST("replay", SAMPLE, SAMPLE), 2, "one folder"},
        {LIST("replay", SAMPLE, "--lb", "auto"), 2, "no strategy 'auto'"},
        {LIST("replay", SAMPLE, "--lb"), 2, "--lb needs a value"},
        {LIST("replay", SAMPLE, "--fast"), 2, "unknown option '--fast'"},
        {LIST("replay", SAMPLE, "-xy"), 2, "unknown option '-x'"},
        {LIST("replay", SAMPLE, "--phase", "1e1"), 2, "--phase takes a whole number"},
        {LIST("replay", SAMPLE, "--ranks", "4"), 2, "go with --generate"},
        {LIST("replay", SAMPLE, "--generate", "ramp"), 2, "takes no folder"},
        {LIST("replay", "--generate", "wave"), 2, "no shape 'wave'"},
        {LIST("replay", "--generate", "ramp", "--ranks", "0"), 2, "from 1 to 16777216, not '0'"},
        {LIST("replay", SAMPLE, "--phase", "30"), 1, "data.1.json has no phase 30"},
        {LIST("replay", broken), 1, "data.0.json:1:12: unexpected token"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct outcome *outcome = RUN(.program = "tern", .args = cases[i].args);
        assert_status(outcome, cases[i].status);
        assert_refused(outcome, "tern: ", LIST(cases[i].cause));
        assert_string_equal(outcome->out, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_strategy_on_one_phase),
        cmocka_unit_test(the_default_is_the_last_whole_phase),
        cmocka_unit_test(all_strategies_are_compared),
        cmocka_unit_test(a_saved_case_replays_alike),
        cmocka_unit_test(help_and_version),
        cmocka_unit_test(bad_input_gets_one_message),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
