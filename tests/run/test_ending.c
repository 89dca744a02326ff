/* Signals, tern stop, and what is left afterwards. */
#include "steering.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNALLED = 128, TERMINATED = SIGNALLED + SIGTERM };

/* Has taken one checkpoint and some steps since, and takes no more by itself. */
static struct job *start_saving_to(const char *directory, const char *const *env) {
    struct job *job = SUBJECT(.options = LIST("--timeout", "1", "--no-standby"), .env = env,
                              .command = LIST("--tern-checkpoint=off",
                                              text_of("--tern-checkpoint-dir=%s", directory)));
    job_await(job, "step", 1);
    assert_printed(job_command(job, "checkpoint", nullptr), directory);
    job_await(job, "step", job_number(job, "step") + 50);
    return job;
}

static void signals_end_a_job_or_reach_its_ranks(void **) {
    static const int endings[] = {SIGINT, SIGHUP, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct job *job = SUBJECT(.ranks = 2);
        job_await(job, "protected", 1);
        kill(job->pid, i ? SIGUSR2 : SIGUSR1);
        AWAIT(job, count_lines_starting(read_text(job->err), i ? "usr2" : "usr1") == 2);
        kill(job->pid, endings[i]);
        subject_ended(job, SIGNALLED + endings[i]);
    }
}

static void sigterm_saves_a_fresh_checkpoint_however_long_it_takes(void **) {
    const char *directory = scratch_folder(), *mark = text_of("%s/slow", scratch_folder());
    struct job *job =
        start_saving_to(directory, LIST(("LD_PRELOAD=" SLOW_FSYNC), text_of("SLOW_MARK=%s", mark),
                                        "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"));
    kill(job->pid, SIGTERM);
    AWAIT(job, path_exists(mark));
    assert_non_null(job_status(job));
    assert_string_equal(job_text(job, "state"), "stopping");
    assert_complained(subject_ended(job, TERMINATED), text_of("--tern-restart=%s", directory));
    subject_resume(directory, job_number(job, "step"));
}

/* Only the agents can put it back. */
static void remove_checkpoints(const char *directory) {
    assert_succeeded(
        RUN(.program = "/usr/bin/find", .args = LIST(directory, "-mindepth", "1", "-delete")));
}

static void sigterm_to_every_process_saves_the_last_checkpoint(void **) {
    const char *directory = scratch_folder();
    struct job *job = start_saving_to(directory, nullptr);
    remove_checkpoints(directory);
    job_signal(job, "ranks", 0, SIGTERM);
    job_signal(job, "ranks", 1, SIGTERM);
    job_signal(job, "hosts", 0, SIGTERM);
    kill(job->pid, SIGTERM);
    subject_ended(job, TERMINATED);
    subject_resume(directory, 2);
}

static void endless_handler_does_not_hold_up_a_stop(void **) {
    const char *directory = scratch_folder();
    struct job *job = start_saving_to(directory, nullptr);
    remove_checkpoints(directory);
    subject_block(job);
    assert_succeeded(job_command(job, "stop", nullptr));
    assert_complained(subject_ended(job, TERMINATED), "saving the last one");
    subject_resume(directory, 2);
}

static void agent_saves_and_clears_up_after_a_killed_supervisor(void **) {
    const char *directory = scratch_folder();
    struct job *job = start_saving_to(directory, nullptr);
    remove_checkpoints(directory);
    kill(job->pid, SIGKILL);
    subject_ended(job, SIGNALLED + SIGKILL);
    subject_resume(directory, 2);
}

static void stop_needs_a_place_to_save(void **) {
    const char *own = scratch_folder(), *other = text_of("%s/new folder", scratch_folder());
    struct job *job = SUBJECT(.ranks = 2);
    job_await(job, "step", 1);
    assert_refused(job_command(job, "stop", nullptr), "tern: ", LIST("--dir", "--discard"));
    assert_refused(job_command(job, "stop", LIST("--dir", "/dev/null/x")),
                   "tern: ", LIST("cannot use"));
    assert_printed(job_command(job, "stop", LIST("--dir", other)), other);
    assert_false(path_exists(job_home(job->name)));
    subject_ended(job, TERMINATED);
    subject_resume(other, job_number(job, "step"));

    job = start_saving_to(own, nullptr);
    assert_refused(job_command(job, "stop", LIST("--dir", other)), "tern: ", LIST("already holds"));
    remove_checkpoints(own);
    assert_int_equal(rmdir(own), 0);
    assert_refused(job_command(job, "stop", nullptr), "tern: ", LIST("cannot save", "goes on"));
    job_await(job, "recoveries", 1);
    assert_succeeded(job_command(job, "stop", LIST("--discard")));
    subject_ended(job, TERMINATED);
}

static void a_recovery_ignores_what_others_add_to_the_restart_directory(void **) {
    const char *shared = scratch_folder(), *later = scratch_folder();
    struct job *job = start_saving_to(later, nullptr);
    assert_succeeded(job_command(job, "stop", nullptr));
    subject_ended(job, TERMINATED);
    assert_succeeded(RUN(.program = "/bin/cp", .args = LIST("-rT", later, shared)));
    job = SUBJECT(.command = LIST(text_of("--tern-restart=%s", later),
                                  text_of("--tern-checkpoint-dir=%s", later)));
    job_await(job, "step", 1);
    job_await(job, "step", job_number(job, "step") + 40);
    assert_succeeded(job_command(job, "stop", nullptr));
    const long long ahead = job_number(job, "step");
    subject_ended(job, TERMINATED);

    job = SUBJECT(.command = LIST(text_of("--tern-restart=%s", shared), "--tern-checkpoint=off"));
    job_await(job, "protected", 1);
    subject_block(job);
    assert_succeeded(RUN(.program = "/bin/cp", .args = LIST("-rT", later, shared)));
    job_signal(job, "ranks", 0, SIGKILL);
    subject_order("end");
    subject_withdraw("block");
    const struct outcome *outcome = subject_ended(job, 0);
    assert_outcome(
        outcome, strtoll(strstr(outcome->err, "steps: ") + strlen("steps: "), nullptr, 10) < ahead);
}

static void remains_are_cleared_by_the_next_command(void **) {
    const char *flash = scratch_folder();
    struct job *job = SUBJECT(.options = LIST("--store", flash, "--no-standby"));
    job_await(job, "protected", 1);
    const pid_t agent = job_pid(job, "hosts", 0);
    const char *children = read_text(text_of("/proc/%d/task/%d/children", job->pid, job->pid));
    assert_non_null(strstr(children, text_of("%d", agent)));
    assert_int_not_equal(rmdir(flash), 0);
    kill(job->pid, SIGSTOP);
    char *next = (char *)children;
    for (pid_t child; (child = (pid_t)strtol(next, &next, 10)) > 0;)
        kill(child, SIGKILL);
    kill(job->pid, SIGKILL);
    job_finish(job);
    assert_refused(job_command(job, "stop", nullptr), "tern: ", LIST("no job named"));
    assert_false(path_exists(job_home(job->name)));
    assert_false(path_exists(subject_agent_folder()));
    assert_int_equal(rmdir(flash), 0);
}

static void abandoned_segments_go_and_used_ones_stay(void **) {
    struct job *job = SUBJECT(.ranks = 1, .options = LIST("--no-standby"));
    job_await(job, "step", 1);
    enum { KINDS = 2 };
    const char *const paths[KINDS] = {text_of("/dev/shm/tern-%d-a1", getpid()),
                                      text_of("/dev/shm/mpich_shm_%x_0", getpid())};
    int files[KINDS];
    for (size_t i = 0; i < KINDS; i++) {
        files[i] = open(paths[i], O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        assert_int_equal(ftruncate(files[i], 1), 0);
    }
    job_signal(job, "ranks", 0, SIGKILL);
    job_await(job, "recoveries", 1);
    job_await(job, "step", job_number(job, "step") + 50);
    for (size_t i = 0; i < KINDS; i++) {
        assert_true(path_exists(paths[i]));
        close(files[i]);
    }
    kill(job->pid, SIGINT);
    subject_ended(job, SIGNALLED + SIGINT);
    for (size_t i = 0; i < KINDS; i++)
        assert_false(path_exists(paths[i]));
}

static void closed_pipe_ends_the_job(void **) {
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    struct job *job = SUBJECT(.out = text_of("/proc/self/fd/%d", ends[1]));
    job_await(job, "step", 1);
    close(ends[0]);
    close(ends[1]);
    subject_order("flood");
    job->out = "/dev/null";
    subject_ended(job, SIGNALLED + SIGPIPE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(signals_end_a_job_or_reach_its_ranks),
        JOB_TEST(sigterm_saves_a_fresh_checkpoint_however_long_it_takes),
        JOB_TEST(sigterm_to_every_process_saves_the_last_checkpoint),
        JOB_TEST(endless_handler_does_not_hold_up_a_stop),
        JOB_TEST(agent_saves_and_clears_up_after_a_killed_supervisor),
        JOB_TEST(stop_needs_a_place_to_save),
        JOB_TEST(a_recovery_ignores_what_others_add_to_the_restart_directory),
        JOB_TEST(remains_are_cleared_by_the_next_command),
        JOB_TEST(abandoned_segments_go_and_used_ones_stay),
        JOB_TEST(closed_pipe_ends_the_job),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
