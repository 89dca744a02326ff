/* tern resize on one host, and what a job says of its own size. */
#include "checks.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LAUNCH_MICROSECONDS = 700000 };

static void processes_end_and_start(void **) {
    struct job *job = SUBJECT(.ranks = 1, .options = LIST("--no-standby"),
                              .command = LIST("--tern-checkpoint=off", "--tern-lb=none"));
    await_progress(job);
    const int events = job_request(job, "events", "");
    const pid_t first = job_pid(job, "ranks", 0);
    const long long step = job_number(job, "step");
    change(job, "resize", LIST("3"));
    assert_true(process_has_ended(first));
    assert_int_equal(job_number(job, "size"), 3);
    assert_true(job_number(job, "step") >= step);
    assert_non_null(strstr(next_event(events, "resize"), "\"from\":1,\"to\":3"));
    close(events);

    assert_change_refused(job, "resize", LIST("0"), LIST("from 1"));
    assert_change_refused(job, "resize", LIST("two"), LIST("whole number"));
    assert_change_refused(job, "resize", LIST("131072"), LIST("too little free memory"));
    assert_change_refused(job, "resize", LIST("4", "--hosts", "localhost:3"), LIST("room for 3"));
    assert_change_refused(job, "resize", LIST("2", "--hosts", "a;b"), LIST("no host name"));
    assert_change_refused(job, "drain", LIST("localhost"), LIST("tern run itself"));
    assert_change_refused(job, "drain", LIST("elsewhere"), LIST("no host elsewhere"));
    assert_non_null(strstr(answer_on(job_request(job, "resize", "\"ranks\":\"2\"")), "refused"));
    assert_refused(RUN(.program = TERN, .args = LIST("resize", "no-such-job", "2")),
                   "tern: ", LIST("no job named"));
    assert_complained(subject_finish(job), "ranks: 3\n");
}

/* The status makes sure that each has been taken before the next is sent. */
static void requests_take_turns_whatever_their_clients_do(void **) {
    struct job *job = SUBJECT(.ranks = 2, .options = LIST("--no-standby"));
    await_progress(job);
    subject_block(job);
    close(job_request(job, "resize", "\"ranks\":4"));
    assert_non_null(job_status(job));
    const int masking = job_request(job, "mask", "\"mask\":\"0101\"");
    assert_non_null(job_status(job));
    const int shrinking = job_request(job, "resize", "\"ranks\":3");
    subject_withdraw("block");
    assert_non_null(strstr(answer_on(masking), "2 of 4"));
    assert_non_null(strstr(answer_on(shrinking), "has 3 ranks"));
    assert_complained(subject_finish(job), "ranks: 3\n");
}

static void a_crash_in_mid_resize_is_recovered(void **) {
    struct job *job = SUBJECT(.ranks = 2);
    job_await_ready(job);
    subject_block(job);
    const int resizing = job_request(job, "resize", "\"ranks\":3");
    AWAIT(job, job_status(job) && !strcmp(job_text(job, "state"), "resizing"));
    job_signal(job, "ranks", 1, SIGKILL);
    job_await_text(job, "died");
    subject_withdraw("block");
    assert_non_null(strstr(answer_on(resizing), "has 3 ranks"));
    assert_complained(subject_finish(job), "ranks: 3\n");
}

/* With checkpoints off, no slot has pages when the resize comes. */
static void a_large_state_is_handed_over_from_new_slots(void **) {
    struct job *job = SUBJECT(.ranks = 2, .env = LIST("HEAVY=1"), .options = LIST("--no-standby"),
                              .command = LIST("--tern-checkpoint=off"));
    await_progress(job);
    change(job, "resize", LIST("1"));
    change(job, "resize", LIST("3"));
    await_progress(job);
    assert_complained(subject_finish(job), "ranks: 3\n");
}

static struct job *restart_and_take_the_directory_away(void) {
    const char *folder = scratch_folder(), *saved = text_of("%s/saved", folder);
    struct job *job = SUBJECT(.ranks = 1, .options = LIST("--no-standby"),
                              .command = LIST("--tern-checkpoint-dir", saved));
    await_progress(job);
    assert_succeeded(job_command(job, "stop", nullptr));
    subject_ended(job, 128 + SIGTERM);
    job = SUBJECT(.ranks = 1, .options = LIST("--no-standby"),
                  .command = LIST("--tern-restart", saved, "--tern-checkpoint=off"));
    await_progress(job);
    assert_int_equal(rename(saved, text_of("%s/moved", folder)), 0);
    return job;
}

static void a_job_outlives_the_directory_that_it_restarted_from(void **) {
    struct job *job = restart_and_take_the_directory_away();
    change(job, "resize", LIST("2"));
    job_signal(job, "ranks", 1, SIGKILL);
    job_await(job, "recoveries", 1);
    subject_order("end");
    const struct outcome *outcome = subject_ended(job, 0);
    assert_complained(outcome, "ranks: 2\n");
    assert_outcome(outcome, !count_lines_starting(outcome->err, "started"));
}

static void a_job_that_has_lost_its_only_checkpoint_does_not_begin_anew(void **) {
    struct job *job = restart_and_take_the_directory_away();
    job_signal(job, "ranks", 0, SIGKILL);
    const struct outcome *outcome = subject_ended(job, 1);
    assert_complained(outcome, "--tern-restart found no whole checkpoint in /");
    assert_outcome(outcome, !count_lines_starting(outcome->err, "started"));
}

/* The blocked handler is on the second rank, so the root orders the pause before it hears of the
 * exit. */
static void an_exit_that_meets_the_handover_holds(void **) {
    struct job *job =
        SUBJECT(.ranks = 2, .env = LIST("OBEYS_LAST=1"), .options = LIST("--no-standby"),
                .command = LIST("--tern-checkpoint=off", "--tern-lb=none"));
    await_progress(job);
    subject_block(job);
    const int resizing = job_request(job, "resize", "\"ranks\":1");
    usleep(LAUNCH_MICROSECONDS); /* on a slow machine the exit comes earlier, and must hold too */
    subject_order("exit");
    subject_withdraw("block");
    assert_non_null(strstr(answer_on(resizing), "ended first"));
    subject_ended(job, 7);
}

static void a_program_states_limits_and_asks_for_a_size(void **) {
    struct job *job =
        SUBJECT(.ranks = 2, .env = LIST("LIMITED=1"), .options = LIST("--no-standby"));
    await_progress(job);
    subject_order("wish");
    job_await(job, "resizes", 1);
    await_progress(job);
    AWAIT(job, job_status(job) && !strcmp(job_text(job, "state"), "running"));
    assert_true(job_number(job, "size") == 3 && job_number(job, "least") == 2 &&
                job_number(job, "greatest") == 4);
    assert_change_refused(job, "resize", LIST("1"), LIST("from 2 to 4"));
    assert_change_refused(job, "resize", LIST("5"), LIST("from 2 to 4"));
    assert_change_refused(job, "mask", LIST("100"), LIST("at least 2"));
    AWAIT(job, job_status(job) && json_real_value(json_object_get(job->status, "efficiency")) > 0);
    subject_finish(job);
    assert_refused(RUN(.program = "run-subject", .env = LIST("LIMITED=1")),
                   "tern: ", LIST("2 to 4 ranks", "started on 1"));
}

static void a_scheduled_job_only_shows_its_wish(void **) {
    struct job *job =
        SUBJECT(.ranks = 1, .options = LIST("--scheduled", "--no-standby", "--max-ranks", "2"));
    subject_order("wish");
    job_await(job, "wish", 1);
    assert_int_equal(job_number(job, "wish"), 2);
    change(job, "mask", LIST("1")); /* it would wait its turn behind a resize */
    assert_complained(subject_finish(job), "ranks: 1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(processes_end_and_start),
        JOB_TEST(requests_take_turns_whatever_their_clients_do),
        JOB_TEST(a_crash_in_mid_resize_is_recovered),
        JOB_TEST(a_large_state_is_handed_over_from_new_slots),
        JOB_TEST(a_job_outlives_the_directory_that_it_restarted_from),
        JOB_TEST(a_job_that_has_lost_its_only_checkpoint_does_not_begin_anew),
        JOB_TEST(an_exit_that_meets_the_handover_holds),
        JOB_TEST(a_program_states_limits_and_asks_for_a_size),
        JOB_TEST(a_scheduled_job_only_shows_its_wish),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
