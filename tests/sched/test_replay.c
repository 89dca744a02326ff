/* `tern sched replay`, on traces small enough to work out by hand, and its model. */
#include "support.h"
#include "tools/sched/core/simulate.h"

#include <jansson.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define HEADER "; MaxProcs: 4\n"
#define JOB(submitted, seconds, size, estimate) \
    "1 " #submitted " 0 " #seconds " " #size " -1 -1 -1 " #estimate " -1 1 1 1 -1 -1 -1 -1 -1"

/* The third job fits in before the second. */
static const char GAP[] =
    HEADER JOB(0, 100, 3, 100) "\n" JOB(10, 50, 4, 50) "\n" JOB(20, 30, 1, 80) "\n";

enum { FCFS, EASY, ADAPTIVE };

static const struct outcome *replay(const char *trace, const char *option, const char *other) {
    return RUN(.program = "tern",
               .args = LIST("sched", "replay", "--json", "--malleable=100", trace, option, other));
}

static const char *file_of(const char *text) {
    return scratch_file("trace.swf", text);
}

static void assert_figure(const struct outcome *o, size_t row, const char *name, double expected) {
    assert_succeeded(o);
    json_t *all = json_loads(o->out, 0, nullptr);
    const double value = json_number_value(
        json_object_get(json_array_get(json_object_get(all, "results"), row), name));
    json_decref(all);
    check_outcome(o, fabs(value - expected) < 1e-6, "%s of %g in row %zu", name, expected, row);
}

static void the_baselines_are_fcfs_and_easy(void **) {
    const struct outcome *o = replay(file_of(GAP), nullptr, nullptr);
    assert_figure(o, FCFS, "mean_wait", (0 + 90 + 130) / 3.0);
    assert_figure(o, EASY, "mean_wait", (0 + 90 + 0) / 3.0);
    assert_figure(o, EASY, "mean_turnaround", (100 + 140 + 30) / 3.0);
    assert_figure(o, EASY, "utilisation", (300 + 200 + 30) / 600.0);
    assert_printed(RUN(.program = "tern", .args = LIST("sched", "replay", file_of(GAP))),
                   "Simulated: 3 jobs on 4 cores");
}

static void policies_see_estimates_and_not_run_times(void **) {
    const char *const *third = LIST(JOB(20, 30, 1, 81), JOB(20, 30, 1, -1));
    for (; *third; third++)
        assert_figure(
            replay(
                file_of(text_of(HEADER JOB(0, 100, 3, 100) "\n" JOB(10, 50, 4, 50) "\n%s", *third)),
                nullptr, nullptr),
            EASY, "mean_wait", (0 + 90 + 130) / 3.0);
}

/* The first job stops from 10 to 15 and runs at half speed. The second runs from 15 to 35. The
 * first then stops until 40, with 80 s of work left. */
static void resizes_cost_both_jobs_time(void **) {
    const char *trace = file_of(HEADER JOB(0, 100, 4, 100) "\n" JOB(10, 10, 4, 10) "\n");
    const struct outcome *o = replay(trace, "--strict", "--resize-cost=5");
    assert_figure(o, ADAPTIVE, "mean_wait", 5 / 2.0);
    assert_figure(o, ADAPTIVE, "mean_turnaround", (120 + 25) / 2.0);
    assert_figure(o, ADAPTIVE, "resizes", 2);
    assert_figure(replay(trace, "--shrink=1", nullptr), ADAPTIVE, "mean_wait", 90 / 2.0);
}

static void a_job_grows_only_to_its_limit(void **) {
    const char *trace = file_of(HEADER JOB(0, 120, 1, 120));
    assert_figure(replay(trace, "--gain=1.5", nullptr), ADAPTIVE, "makespan", 80);
    assert_figure(replay(trace, "--gain=1.5", "--grow=9"), ADAPTIVE, "makespan", 60);
}

static void no_speed_up_is_super_linear(void **) {
    for (int i = 0; i < 2 * 40 * 10; i++) {
        const struct model model = {.strict = i % 2};
        const int recorded = 1 + i / 2 % 40, tenths = 11 + i / 80;
        const double gain = tenths / 10.0;
        assert_true(fabs(model_speed(&model, gain, recorded, recorded) - 1) < 1e-9);
        assert_true(fabs(model_speed(&model, gain, recorded, 2 * recorded) - gain) < 1e-9);
        for (int size = 1; size < 100; size++) {
            const double step = model_speed(&model, gain, recorded, size + 1) /
                                model_speed(&model, gain, recorded, size);
            assert_true(step > 1 && step < (size + 1.0) / size + 1e-9);
        }
    }
}

static const char *packed(const char *text) {
    const char *path = file_of("");
    gzFile file = gzopen(path, "wb");
    assert_true(gzputs(file, text) > 0);
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

static void the_form_of_the_file_does_not_matter(void **) {
    const char *plain = replay(file_of(GAP), nullptr, nullptr)->out;
    const char *untidy = "\xEF\xBB\xBF ;maxnodes :  4 (2 2)\r\n\r\n\t" JOB(
        20, 30.0, 1, 80) " \r" JOB(0, 100, 3, 100) " ; first\r\n" JOB(10, 50, 4, 50);
    assert_string_equal(replay(packed(GAP), nullptr, nullptr)->out, plain);
    assert_string_equal(replay(file_of(untidy), nullptr, nullptr)->out, plain);
}

static void odd_jobs_are_counted(void **) {
    const char *odd = JOB(0, 0, 1, 9) "\n" JOB(0, 9, -1, 9) "\n" JOB(0, 9, 5, 9) "\n" JOB(
        900, 9, 1, -1) "\n" JOB(900, 9, 1, 8);
    assert_printed(replay(file_of(text_of("%s%s", GAP, odd)), nullptr, nullptr),
                   "\"jobs\": 5, \"cores\": 4, \"unestimated\": 1, \"overran\": 1, "
                   "\"unusable\": 2, \"too_wide\": 1");
}

static void bad_traces_and_options_are_refused(void **) {
    const char *cut = packed(GAP);
    assert_int_equal(truncate(cut, 40), 0);
    const char *const cases[][3] = {
        {file_of(HEADER "1 2 3\n"), nullptr, ":2: a job has 18 fields, and this line has 3"},
        {file_of(HEADER JOB(0, nan, 1, 1)), nullptr, ":2: field 4 is 'nan'"},
        {file_of(HEADER JOB(0, 1, 1.5, 1)), nullptr, "whole number of processors"},
        {file_of(JOB(0, 1, 1, 1)), nullptr, "give --cores"},
        {file_of(HEADER), nullptr, "has no job"},
        {file_of(text_of("%20000d", 1)), nullptr, ":1: the line has more than"},
        {"/dev/zero", nullptr, "zero byte"},
        {cut, nullptr, "unexpected end of file"},
        {scratch_folder(), nullptr, "Is a directory"},
        {text_of("%s/none", scratch_folder()), nullptr, "No such file"},
        {file_of(GAP), "--gain=2.1", "--gain takes"},
        {file_of(GAP), "--malleable=50,101", "--malleable takes"},
        {file_of(GAP), "--resize-cost=-1", "--resize-cost takes"},
        {file_of(GAP), "--cores", "--cores needs a value"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(replay(cases[i][0], cases[i][1], nullptr), "tern: ", LIST(cases[i][2]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_baselines_are_fcfs_and_easy),
        cmocka_unit_test(policies_see_estimates_and_not_run_times),
        cmocka_unit_test(resizes_cost_both_jobs_time),
        cmocka_unit_test(a_job_grows_only_to_its_limit),
        cmocka_unit_test(no_speed_up_is_super_linear),
        cmocka_unit_test(the_form_of_the_file_does_not_matter),
        cmocka_unit_test(odd_jobs_are_counted),
        cmocka_unit_test(bad_traces_and_options_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
