/* Deaths and freezes on one host, and what must not be taken for one. */
#include "steering.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Enough work that the kill comes well before the end. */
#define PROBLEM "--steps", SIZED("15000", "1000"), "--size", "300"
#define IMPATIENT LIST("--timeout", "0.5")
enum { PAST_THE_TIMEOUT = 1000000 };

static void standby_takes_over_from_a_killed_rank(void **) {
    struct job *job = SUBJECT(.ranks = 3);
    for (size_t rank = 0; rank < 2; rank++) {
        job_await_ready(job);
        const pid_t heir = job_pid(job, "standby", 2), bystander = job_pid(job, "ranks", 2);
        job_signal(job, "ranks", rank, SIGKILL);
        job_await(job, "recoveries", (long long)rank + 1);
        assert_int_equal(job_pid(job, "ranks", 2), heir);
        assert_true(json_real_value(json_object_get(job->status, "last_recovery_seconds")) > 0);
        AWAIT(job, process_has_ended(bystander));
    }
    AWAIT(job, !path_exists(text_of("%s/1", subject_agent_folder())));
    const struct outcome *outcome = subject_finish(job);
    assert_complained(outcome, "died; going back to the last checkpoint\n");
    assert_outcome(outcome, count_lines_starting(outcome->err, "tern: ") == 2);
}

static void checksum_survives_a_cold_launch(void **) {
    const struct outcome *plain = RUN(.program = "stencil", .args = LIST(PROBLEM));
    struct job *job = START(.ranks = 2, .options = LIST("--no-standby"),
                            .command = LIST("stencil", PROBLEM, "--tern-checkpoint=0.01"));
    job_await(job, "protected", 1);
    assert_null(job_item(job, "standby", 0));
    job_signal(job, "ranks", 0, SIGKILL);
    const struct outcome *outcome = job_finish(job);
    assert_succeeded(outcome);
    assert_complained(outcome, "going back");
    assert_string_equal(printed_value(outcome, "checksum: "), printed_value(plain, "checksum: "));
}

static void dead_or_stopped_standby_is_no_obstacle(void **) {
    struct job *job = SUBJECT(.options = LIST("--timeout", "600"));
    job_await_ready(job);
    job_signal(job, "standby", 1, SIGKILL);
    job_await_text(job, "the standby is lost");
    job_await_ready(job);
    assert_int_equal(job_number(job, "generation"), 1);
    const pid_t sleeper = job_pid(job, "standby", 0);
    kill(sleeper, SIGSTOP);
    AWAIT(job, strstr(read_text(text_of("/proc/%d/stat", sleeper)), ") T "));
    job_signal(job, "ranks", 1, SIGKILL);
    job_await(job, "recoveries", 1);
    subject_finish(job);
}

static void stopped_rank_is_replaced_and_long_handler_is_not(void **) {
    struct job *job = SUBJECT(.options = IMPATIENT);
    job_await_ready(job);
    subject_block(job);
    usleep(PAST_THE_TIMEOUT);
    assert_non_null(job_status(job));
    assert_int_equal(job_number(job, "generation"), 1);
    subject_withdraw("block");
    job_signal(job, "ranks", 1, SIGSTOP);
    job_await(job, "recoveries", 1);
    assert_complained(subject_finish(job), "was stopped");
}

static void suspension_is_no_failure(void **) {
    struct job *job = SUBJECT(.options = IMPATIENT);
    job_await_ready(job);
    const char *rank = text_of("/proc/%d/stat", job_pid(job, "ranks", 0));
    kill(job->pid, SIGTSTP);
    AWAIT(job, strstr(read_text(rank), ") T "));
    usleep(PAST_THE_TIMEOUT);
    kill(job->pid, SIGCONT);
    job_await(job, "checkpoints", job_number(job, "checkpoints") + 3);
    const struct outcome *outcome = subject_finish(job);
    assert_outcome(outcome, !strstr(outcome->err, "tern: "));
}

static void rebuilt_binary_and_dead_agent_change_nothing(void **) {
    const char *program = text_of("%s/my program", scratch_folder());
    assert_succeeded(RUN(.program = "/bin/cp", .args = LIST((BIN_DIR "/run-subject"), program)));
    struct job *job = subject_start(program, &(struct job_plan){.options = LIST("--no-standby")});
    job_await(job, "protected", 1);
    assert_succeeded(
        RUN(.program = "/bin/cp", .args = LIST("--remove-destination", "/bin/false", program)));
    job_signal(job, "ranks", 0, SIGKILL);
    job_await(job, "recoveries", 1);
    assert_string_equal(read_text(text_of("/proc/%d/comm", job_pid(job, "ranks", 0))),
                        "my program\n");
    job_signal(job, "hosts", 0, SIGKILL);
    job_await(job, "recoveries", 2);
    subject_finish(job);
}

static void death_before_any_checkpoint_starts_again(void **) {
    struct job *job = SUBJECT(.command = LIST("--tern-checkpoint=off"));
    job_await(job, "step", 1);
    assert_false(job_number(job, "protected"));
    job_signal(job, "ranks", 1, SIGKILL);
    job_await(job, "recoveries", 1);
    subject_order("end");
    const struct outcome *outcome = subject_ended(job, 0);
    assert_complained(outcome, "starting again from the beginning");
    assert_outcome(outcome, count_lines_starting(outcome->err, "started") == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(standby_takes_over_from_a_killed_rank),
        JOB_TEST(checksum_survives_a_cold_launch),
        JOB_TEST(dead_or_stopped_standby_is_no_obstacle),
        JOB_TEST(stopped_rank_is_replaced_and_long_handler_is_not),
        JOB_TEST(suspension_is_no_failure),
        JOB_TEST(rebuilt_binary_and_dead_agent_change_nothing),
        JOB_TEST(death_before_any_checkpoint_starts_again),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
