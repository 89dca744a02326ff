/* The report, the trace and the live view of jobs that are killed, masked, resized and restarted.
 */
#include "checks.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *report_path, *trace_path, *end_path;

static struct job *start_with(const char *flag) {
    report_path = new_path("report.json");
    trace_path = new_path("trace.json");
    end_path = new_path("end");
    struct job *job = START(.ranks = 2, .command = LIST("report-subject", "1", end_path, flag,
                                                        "--tern-trace-limit=1",
                                                        text_of("--tern-report=%s", report_path),
                                                        text_of("--tern-trace=%s", trace_path)));
    AWAIT(job, job_status(job) && job_number(job, "step") > 0);
    return job;
}

static void let_end(void) {
    assert_int_equal(rename(scratch_file("end", ""), end_path), 0);
}

static const json_t *finish(struct job *job) {
    let_end();
    assert_succeeded(job_finish(job));
    return load(report_path);
}

static double steps_run(void) {
    return field_real(dig(load(report_path), "entries/cell_relax"), "calls") / CELLS;
}

static void await_more_in_report(struct job *job) {
    const double before = steps_run();
    AWAIT(job, steps_run() > before);
}

static size_t count_in_trace(const char *name) {
    const json_t *events = dig(load(trace_path), "traceEvents");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        count += !strcmp(field_text(json_array_get(events, i), "name"), name);
    return count;
}

TEST(one_report_covers_a_kill_a_mask_and_a_resize) {
    struct job *job = start_with("--tern-checkpoint=1000");
    assert_succeeded(job_command(job, "checkpoint", nullptr));
    job_await_ready(job);
    /* Samples from before the checkpoint may be in the next report, but not in the one after. */
    await_more_in_report(job);
    await_more_in_report(job);
    job_signal(job, "ranks", 0, SIGKILL);
    job_await(job, "recoveries", 1);
    assert_succeeded(job_command(job, "mask", LIST("01")));
    await_more_in_report(job);
    assert_false(field_flag(dig(load(report_path), "ranks/0"), "active"));
    assert_true(field_flag(dig(load(report_path), "ranks/1"), "active"));
    assert_succeeded(job_command(job, "resize", LIST("3")));
    const json_t *report = finish(job);

    const json_t *failure = first_event(report, "failure");
    assert_non_null(strstr(field_text(failure, "reason"), "rank 0"));
    assert_true(number(failure, "undone") > 0);
    assert_true(number(failure, "at") > number(first_event(report, "checkpoint"), "at"));
    assert_true(number(first_event(report, "mask"), "at") > number(failure, "at"));
    assert_near(number(first_event(report, "resize"), "to"), 3, 0);
    assert_near(number(report, "entries/cell_create/calls"), CELLS, 0);
    assert_true(steps_run() > number(report, "step") + 1);
    assert_int_equal(json_array_size(dig(report, "ranks")), 3);

    assert_null(dig(report, "details_from"));
    assert_int_equal(count_in_trace("cell_create"), CELLS);
}

TEST(a_kill_before_any_checkpoint_is_reported_too) {
    struct job *job = start_with("--tern-checkpoint=off");
    await_more_in_report(job);
    job_signal(job, "ranks", 1, SIGKILL);
    job_await(job, "recoveries", 1);
    const json_t *report = finish(job);
    assert_near(number(report, "event_totals/failure/count"), 1, 0);
    assert_true(number(report, "entries/cell_create/calls") > CELLS);
}

TEST(a_stopped_job_has_a_report_which_its_restart_continues) {
    const char *saved = new_path("saved");
    struct job *job = start_with(text_of("--tern-checkpoint-dir=%s", saved));
    await_more_in_report(job);
    assert_string_equal(field_text(load(report_path), "state"), "running");
    assert_succeeded(job_command(job, "stop", nullptr));
    (void)job_finish(job);
    let_end();
    /* The second restart is as on another host, which lacks the file. */
    for (int lost = 0; lost < 2; lost++) {
        assert_true(!lost || !unlink(report_path));
        assert_succeeded(SUBJECT(0, text_of("--tern-restart=%s", saved),
                                 text_of("--tern-report=%s", report_path)));
        const json_t *report = load(report_path);
        assert_near(number(report, "entries/cell_create/calls"), CELLS, 0);
        assert_near(number(report, "entries/cell_finish/calls"), 1, 0);
        assert_int_equal(dig(report, "details_from") != nullptr, lost);
    }
}

TEST(watch_follows_a_simulated_job_to_its_end) {
    struct job *job = start_with("--tern-platform=sim");
    AWAIT(job, field_real(dig(load(report_path), "ranks/1"), "energy_j") > 0);
    assert_succeeded(job_command(job, "mask", LIST("10")));
    /* The job ends once a frame has shown the mask. */
    const char *const tern = TERN;
    const char *script = "\"$0\" status \"$1\" --watch | while IFS= read -r line; do "
                         "echo \"$line\"; case $line in *'|masked'*) touch \"$2\";; esac; done";
    const struct outcome *o =
        RUN(.program = "/bin/sh", .args = LIST("-c", script, tern, job->name, end_path));
    assert_printed(o, "1 of 2 ranks active");
    assert_printed(o, "from 2, to 1");
    assert_printed(o, "ended with status 0");
    const json_t *rank = dig(finish(job), "ranks/1");
    assert_in_range(number(rank, "max_temp_c"), 10, 150);
    assert_true(number(rank, "mean_frequency_hz") > 1e8 && field_flag(rank, "simulated"));
    assert_refused(job_command(job, "status", LIST("--watch")), "tern: ", LIST("no job named"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(one_report_covers_a_kill_a_mask_and_a_resize),
        JOB_TEST(a_kill_before_any_checkpoint_is_reported_too),
        JOB_TEST(a_stopped_job_has_a_report_which_its_restart_continues),
        JOB_TEST(watch_follows_a_simulated_job_to_its_end),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
