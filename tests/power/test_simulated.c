/* Running jobs on the simulated machine. They wait for what should happen, however long it takes.
 */
#include "supervised.h"
#include "unit.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define SUBJECT(rank_count, ...) \
    RUN(.program = "power-subject", .ranks = (rank_count), .args = LIST(__VA_ARGS__))
#define SIM "--tern-platform=sim"

enum column {
    TIME,
    SECONDS,
    CELSIUS,
    HERTZ,
    JOULES,
    SPEED,
    ALLOWED,
    COST,
    VACATED,
    SIMULATED,
    COLUMNS
};

static const char *machine(const char *json) {
    return text_of(SIM ":%s", scratch_file("machine.json", json));
}

/* Steps to the next row of a log. */
static bool read_row(const char **text, double *row) {
    *text = strchr(*text, '\n') + 1;
    const char *field = *text;
    for (int column = 0; **text && column < COLUMNS; column++) {
        row[column] = *field == ',' ? NAN : strtod(field, nullptr);
        field += strcspn(field, ",\n") + 1;
    }
    return **text;
}

static const char *log_of(const char *folder, int chip) {
    return read_text(text_of("%s/chip-%d.csv", folder, chip));
}

TEST(work_moves_off_a_hot_chip) {
    const struct outcome *o =
        SUBJECT(3, machine("{\"time_constant_s\": 0.5, \"chips\": [{}, {\"c_per_watt\": 3.6}]}"),
                "--tern-max-temp=70", "objects 1 < 11");
    assert_succeeded(o);
    assert_complained(o, "3 of 3 chips by simulated frequency");
}

TEST(a_hopeless_chip_is_vacated_and_used_again_when_cool) {
    assert_succeeded(
        SUBJECT(2, machine("{\"time_constant_s\": 0.3, \"chips\": [{\"c_per_watt\": 14}]}"),
                "--tern-max-temp=100", "objects 0 = 0", "objects 0 > 0"));
}

TEST(the_last_chip_is_never_vacated) {
    const char *folder = scratch_folder();
    assert_succeeded(SUBJECT(2, machine("{\"time_constant_s\": 0.1, \"c_per_watt\": 10}"),
                             "--tern-max-temp=60", text_of("--tern-power-log=%s", folder),
                             "busy 0 > 0.08"));
    int vacated = 0;
    for (int chip = 0; chip < 2; chip++) {
        double row[COLUMNS] = {};
        for (const char *log = log_of(folder, chip); read_row(&log, row);)
            assert_true(row[SIMULATED] == 1);
        vacated += row[VACATED] == 1;
    }
    assert_in_range(vacated, 0, 1);
}

TEST(ranks_really_slow_down) {
    const struct outcome *o = SUBJECT(0, SIM, "--tern-power-cap=8.2", "busy 0 > 0.1");
    assert_succeeded(o);
    assert_outcome(o, strtod(printed_value(o, "speed: "), nullptr) < 0.5);
}

TEST(memory_bound_work_is_learnt_to_lose_little) {
    assert_succeeded(SUBJECT(2, machine("{\"entries\": {\"worker_work\": 0}}"),
                             "--tern-power-cap=22", "--tern-power-split=equal", "--tern-lb=spy",
                             "--tern-lb-period=5", "capacity 0 < 0.7", "capacity 0 > 0.59",
                             "capacity 0 > 0.8"));
}

TEST(a_cap_changes_no_result) {
    const struct outcome *plain =
        RUN(.program = "stencil", .args = LIST("--size=200", "--steps=100"));
    const struct outcome *o =
        RUN(.program = "stencil", .ranks = 2,
            .args = LIST("--size=200", "--steps=100", SIM, "--tern-power-cap=16"));
    assert_succeeded(o);
    assert_string_equal(printed_value(o, "checksum: "), printed_value(plain, "checksum: "));
}

TEST(a_chip_keeps_to_an_allowance_that_ramps_up) {
    const char *folder = scratch_folder();
    assert_succeeded(SUBJECT(2, SIM, "--tern-power-cap=24 W", "--tern-power-ramp=20",
                             text_of("--tern-power-log=%s", folder), "busy 0 > 0.1"));
    double row[COLUMNS], start = NAN, fastest = 0;
    for (const char *log = log_of(folder, 0); read_row(&log, row);) {
        assert_between(row[JOULES] / row[SECONDS], 3.99, fmax(row[ALLOWED], 4.52) + 1e-3);
        assert_between(row[ALLOWED], 0, fmin(24, 4.52 + 20 * (row[TIME] + 0.1)));
        start = isnan(start) ? row[SPEED] : start;
        fastest = fmax(fastest, row[SPEED]);
    }
    assert_near(start, 0.05, 1e-6);
    assert_between(fastest, 0.1, 1);
}

static double watts_of(struct job *job, int ranks) {
    double watts = job_status(job) && job_number(job, "active") == ranks ? 0 : NAN;
    for (size_t rank = 0; rank < json_array_size(json_object_get(job->status, "ranks")); rank++) {
        const json_t *item = job_item(job, "ranks", rank);
        const json_t *own = json_object_get(item, "watts");
        if (json_is_true(json_object_get(item, "active")))
            watts += json_is_number(own) ? json_number_value(own) : NAN;
    }
    return watts;
}

TEST(a_cap_given_while_running_outlasts_a_mask_a_death_and_a_resize) {
    const char *end = scratch_file("end", "0");
    struct job *job =
        START(.ranks = 2, .command = LIST("power-subject", SIM, text_of("file %s = 1", end)));
    job_await_ready(job);
    assert_refused(job_command(job, "power", LIST("--cap", "5")), "tern: ", LIST("too low"));
    assert_printed(job_command(job, "power", LIST("--cap", "30")), "30 W (simulated)");
    assert_printed(job_command(job, "power", LIST("--cap", "10")), "10 W (simulated)");
    AWAIT(job, watts_of(job, 2) <= 10.01);

    assert_succeeded(job_command(job, "mask", LIST("01")));
    AWAIT(job, fabs(watts_of(job, 1) - 10) < 0.01);
    assert_succeeded(job_command(job, "mask", LIST("11")));
    job_await_ready(job);
    job_signal(job, "ranks", 1, SIGKILL);
    job_await(job, "recoveries", 1);
    AWAIT(job, watts_of(job, 2) <= 10.01);
    assert_succeeded(job_command(job, "resize", LIST("1")));
    AWAIT(job, fabs(watts_of(job, 1) - 10) < 0.01);
    assert_int_equal(rename(scratch_file("one", "1"), end), 0);
    assert_succeeded(job_finish(job));
}

TEST(an_energy_model_is_fitted_and_recalled) {
    const char *state_home = scratch_folder(), *log = scratch_folder();
    const char *model = text_of("%s/tern/energy-simulated/wave.json", state_home);
    const char *const *env = LIST(text_of("XDG_STATE_HOME=%s", state_home));
    struct job *job = START(.ranks = 2, .env = env,
                            .command = LIST("power-subject", SIM, "--tern-energy=min-energy",
                                            "--tern-energy-tag=wave", "objects 0 < 0"));
    job_await_text(job, "(simulated) from a new model");
    assert_true(path_exists(model) || strstr(read_text(job->err), "pace kept changing"));
    assert_succeeded(job_command(job, "stop", LIST("--discard")));
    (void)job_finish(job);

    assert_succeeded(RUN(.program = "/bin/mkdir",
                         .args = LIST("-p", text_of("%s/tern/energy-simulated", state_home))));
    assert_int_equal(
        rename(scratch_file("model", "{\"top_hertz\": 3e9, \"sensitivity\": 0.4,\r\n"
                                     "\"base_watts\": 5, \"dynamic_watts\": 15, \"exponent\": 2}"),
               model),
        0);
    const struct outcome *o =
        RUN(.program = "power-subject", .env = env,
            .args = LIST(SIM, "--tern-energy=Thresholds:1.8, 2.1=5%, 2.4GHz=15",
                         "--tern-energy-tag=wave", text_of("--tern-power-log=%s", log),
                         "busy 0 > 0.1"));
    assert_complained(o, "thresholds chose 2.10 GHz (simulated) from a remembered model");
    double row[COLUMNS] = {};
    for (const char *rows = log_of(log, 0); read_row(&rows, row);)
        ;
    assert_true(row[HERTZ] == 2.1e9);
}

TEST(bad_flags_and_files_are_refused_with_the_cause) {
    const char *const cases[][3] = {
        {"--tern-max-temp=343", SIM, "from 20 to 125"},
        {"--tern-power-cap=1,500", SIM, "watts"},
        {"--tern-power-cap=2", SIM, "too low"},
        {"--tern-energy=thresholds:2.3,2.2=5", SIM, "higher ones"},
        {"--tern-energy-tag=wave", SIM, "needs --tern-energy"},
        {"--tern-power-log=/proc/none", SIM, "/proc/none"},
        {SIM, SIM ":/proc/none", "No such file"},
        {SIM, machine("{\n\"ambient_c\": 30,}"), "line 2"},
        {SIM, machine("{\"chips\": [{}, {\"cooling\": 3}]}"), "chip 1: unknown field \"cooling\""},
        {SIM, machine("{\"states\": [{\"ghz\": 2, \"watts\": 3}]}"), "idle_watts"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(SUBJECT(0, cases[i][0], cases[i][1]), "tern: ", LIST(cases[i][2]));
    assert_refused(RUN(.program = "tern", .args = LIST("power", "wave", "--cap", "lots")),
                   "tern: ", LIST("lots"));
    assert_refused(RUN(.program = "tern", .args = LIST("power", "--cap", "50")),
                   "tern: ", LIST("name"));
}

/* With more ranks than processors, nothing is measured into a capacity: it is as ordered. */
int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_moves_off_a_hot_chip),
        cmocka_unit_test(a_hopeless_chip_is_vacated_and_used_again_when_cool),
        cmocka_unit_test(the_last_chip_is_never_vacated),
        cmocka_unit_test(ranks_really_slow_down),
        cmocka_unit_test(memory_bound_work_is_learnt_to_lose_little),
        cmocka_unit_test(a_cap_changes_no_result),
        cmocka_unit_test(a_chip_keeps_to_an_allowance_that_ramps_up),
        JOB_TEST(a_cap_given_while_running_outlasts_a_mask_a_death_and_a_resize),
        JOB_TEST(an_energy_model_is_fitted_and_recalled),
        cmocka_unit_test(bad_flags_and_files_are_refused_with_the_cause),
    };
    cpu_set_t one = {};
    CPU_SET((size_t)sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) ||
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
