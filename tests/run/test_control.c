/* The control socket, and the commands that use it. */
#include "steering.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static const char STATUS[] = "{\"is\":\"status\",\"protocol\":1}\n";

static void status_tells_of_the_job(void **) {
    const char *name = text_of("named.%d", getpid());
    struct job *job =
        SUBJECT(.name = name, .command = LIST("--tern-checkpoint=off", "--tern-job", name));
    job_await(job, "step", 1);
    assert_string_equal(job_text(job, "against"), "nothing");
    assert_printed(job_command(job, "checkpoint", nullptr), "is complete, in memory");
    assert_non_null(job_status(job));
    assert_string_equal(job_text(job, "job"), name);
    assert_string_equal(job_text(job, "against"), "process");
    assert_int_equal(job_number(job, "checkpoints"), 1);
    assert_true(json_integer_value(
                    json_object_get(json_object_get(job->status, "last_checkpoint"), "bytes")) > 0);
    int rank = 0, pid, active = 0, objects;
    const char *host;
    assert_false(json_unpack((json_t *)job_item(job, "ranks", 1), "{si si ss sb si}", "rank", &rank,
                             "pid", &pid, "host", &host, "active", &active, "objects", &objects));
    assert_true(rank == 1 && active);
    const struct outcome *summary = job_command(job, "status", nullptr);
    assert_printed(summary, "against the loss of processes");
    assert_printed(summary, text_of(" %d ", pid));

    assert_refused(RUN(.program = TERN,
                       .args = LIST("run", "-n", "1", "--job", name, (BIN_DIR "/run-subject"))),
                   "tern: ", LIST("already running"));
    assert_non_null(job_status(job));
    subject_finish(job);
    assert_refused(job_command(job, "status", nullptr), "tern: ", LIST("no job named"));
}

static void default_name_comes_from_the_program(void **) {
    const char *program = text_of("%s/-a b;%d", scratch_folder(), getpid());
    assert_int_equal(symlink(BIN_DIR "/run-subject", program), 0);
    struct job *job =
        subject_start(program, &(struct job_plan){.name = text_of("_a_b_%d", getpid())});
    job_await(job, "step", 1);
    subject_finish(job);
}

static void checkpoint_request_outlasts_a_recovery(void **) {
    struct job *job = SUBJECT(.ranks = 2);
    job_await_ready(job);
    subject_block(job);
    const int waiting = job_send(job, "{\"is\":\"checkpoint\",\"protocol\":1}\n");
    assert_non_null(job_status(job));
    job_signal(job, "ranks", 0, SIGKILL);
    job_await_text(job, "died");
    subject_withdraw("block");
    assert_non_null(strstr(answer_on(waiting), "is complete"));
    subject_finish(job);
}

static void bad_clients_hold_nothing_up(void **) {
    struct job *job = SUBJECT(.ranks = 2);
    job_await_ready(job);
    int stalled[200];
    for (size_t i = 0; i < sizeof stalled / sizeof *stalled; i++)
        stalled[i] = job_send(job, "{\"is\":");
    const char *const *bad = LIST("garbage\n", "[1]\n", "{\"is\":\"status\",\"protocol\":2}\n",
                                  "{\"is\":\"dance\",\"protocol\":1}\n", "{\"payload\":-1}\n",
                                  text_of("%20000s", "long"));
    for (; *bad; bad++)
        assert_non_null(strstr(answer_on(job_send(job, *bad)), "\"refused\""));
    close(job_send(job, "{\"is\":\"checkpoint\",\"protocol\":1}\n"));
    close(job_send(job, STATUS));
    job_signal(job, "ranks", 0, SIGKILL);
    job_await(job, "recoveries", 1);
    subject_finish(job);
    for (size_t i = 0; i < sizeof stalled / sizeof *stalled; i++)
        close(stalled[i]);
}

static bool is_private(const char *folder) {
    struct stat about;
    return !stat(folder, &about) && (about.st_mode & 0777) == 0700;
}

/* Starts inside the job's folder, so that only the check of the peer stands in its way. */
[[noreturn]] static void act_as_nobody(const char *folder) {
    if (chdir(folder) || setuid(NOBODY))
        _exit(1);
    const int descriptor = socket_at("control", false);
    send(descriptor, STATUS, strlen(STATUS), MSG_NOSIGNAL);
    if (descriptor < 0 || *answer_on(descriptor) || unlink("control") ||
        socket_at("control", true) < 0)
        _exit(1);
    raise(SIGSTOP);
    _exit(0);
}

static void another_user_is_refused_both_ways(void **) {
    if (geteuid() != 0)
        skip();
    struct job *job = SUBJECT(.ranks = 1, .options = LIST("--no-standby"));
    job_await(job, "protected", 1);
    const char *folder = job_home(job->name);
    assert_true(is_private(job_home("")) && is_private(folder));
    assert_true(is_private(subject_agent_folder()));
    assert_false(chmod(folder, 0777) || chmod(text_of("%s/control", folder), 0777));
    const pid_t other = fork();
    if (!other)
        act_as_nobody(folder);
    int status = 0;
    waitpid(other, &status, WUNTRACED);
    assert_true(WIFSTOPPED(status));
    const struct outcome *fooled = job_command(job, "status", nullptr);
    kill(other, SIGKILL);
    waitpid(other, nullptr, 0);
    assert_refused(fooled, "tern: ", LIST("Permission denied"));
    subject_finish(job);
}

static void home_that_is_not_private_is_refused(void **) {
    for (const char *const *trap = LIST("mkdir -m 777", "ln -s /tmp"); *trap; trap++) {
        const char *line = text_of("%s /dev/shm/tern-user-0 && exec \"$0\" run -n 1 \"$1\"", *trap);
        assert_refused(RUN(.program = "/bin/sh", .shm_size = "1m",
                           .args = LIST("-c", line, (TERN), (BIN_DIR "/run-subject"))),
                       "tern: ", LIST("only you can enter"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(status_tells_of_the_job),
        JOB_TEST(default_name_comes_from_the_program),
        JOB_TEST(checkpoint_request_outlasts_a_recovery),
        JOB_TEST(bad_clients_hold_nothing_up),
        JOB_TEST(another_user_is_refused_both_ways),
        JOB_TEST(home_that_is_not_private_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
