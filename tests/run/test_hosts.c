/* Jobs on several hosts. */
#include "flood.h"
#include "steering.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *host_of(const json_t *item) {
    const char *host = json_string_value(json_object_get(item, "host"));
    return host ? host : "";
}

static void await_protection_across_hosts(struct job *job) {
    job_await(job, "protected", 1);
    AWAIT(job, job_status(job) && !strcmp(job_text(job, "against"), "host"));
}

static void kill_host(struct job *job, size_t index) {
    const char *host = host_of(job_item(job, "hosts", index));
    job_signal(job, "hosts", index, SIGKILL);
    for (size_t rank = 0; job_item(job, "ranks", rank); rank++)
        if (!strcmp(host_of(job_item(job, "ranks", rank)), host))
            job_signal(job, "ranks", rank, SIGKILL);
}

static void spare_replaces_a_host_and_then_the_job_shrinks(void **) {
    struct job *job =
        SUBJECT(.ranks = 3, .options = LIST("--hosts", (HOST_1 ":2," HOST_2), "--spares", HOST_3));
    await_protection_across_hosts(job);
    assert_string_equal(host_of(job_item(job, "ranks", 1)), HOST_1);
    assert_false(host_is_clean(HOST_3));
    kill_host(job, 0);
    job_await(job, "recoveries", 1);
    await_protection_across_hosts(job);
    assert_string_equal(host_of(job_item(job, "ranks", 2)), HOST_3);
    kill_host(job, 1);
    job_await(job, "recoveries", 2);
    assert_string_equal(job_text(job, "against"), "process");
    const struct outcome *outcome = subject_finish(job);
    assert_complained(outcome, "the spare " HOST_3 " takes its place");
    assert_complained(outcome, "leaves 2 ranks");
    assert_complained(outcome, "ranks: 2\n");
    assert_true(host_is_clean(HOST_3));
}

/* The second host's agent is reached through two processes that stand for its connection. */
static const char *rsh_with_a_wire(const char *wire) {
    const char *rsh = scratch_file("rsh", text_of("#!/bin/sh\n"
                                                  "case $* in \"" HOST_2
                                                  " \"*' agent') ;; *) exec %s \"$@\" ;; esac\n"
                                                  "wire() { sh -c 'echo $$ >>%s; exec cat'; }\n"
                                                  "echo Welcome\n"
                                                  "wire | %s \"$@\" | wire\n",
                                                  host_rsh(), wire, host_rsh()));
    assert_int_equal(chmod(rsh, 0700), 0);
    return rsh;
}

static void cut_off_host_ends_its_own_ranks(void **) {
    const char *wire = scratch_file("wire", "");
    struct job *job =
        SUBJECT(.ranks = 3, .options = LIST("--hosts", (HOST_1 "," HOST_2 "," HOST_3), "--timeout",
                                            "1", "--no-standby", "--rsh", rsh_with_a_wire(wire)));
    await_protection_across_hosts(job);
    const pid_t stranded = job_pid(job, "ranks", 1);
    assert_succeeded(
        RUN(.program = "/usr/bin/env", .args = LIST("ip", "link", "set", "port2", "down")));
    char *next = (char *)read_text(wire);
    for (pid_t pid; (pid = (pid_t)strtol(next, &next, 10)) > 0;)
        kill(pid, SIGSTOP);
    job_await(job, "recoveries", 1);
    assert_true(process_has_ended(stranded));
    assert_true(host_is_clean(HOST_2));
    assert_complained(subject_finish(job), "host " HOST_2 " is lost (it doesn't answer)");
}

static void buddies_copies_complete_a_save(void **) {
    const char *directory = scratch_folder();
    struct job *job = SUBJECT(.options = LIST("--hosts", (HOST_1 "," HOST_2), "--no-standby"),
                              .command = LIST("--tern-checkpoint=off",
                                              text_of("--tern-checkpoint-dir=%s", directory)));
    job_await(job, "step", 1);
    assert_succeeded(job_command(job, "checkpoint", nullptr));
    assert_succeeded(
        RUN(.program = "/usr/bin/find", .args = LIST(directory, "-mindepth", "1", "-delete")));
    subject_block(job);
    kill(job->pid, SIGTERM);
    AWAIT(job, job_status(job) && !strcmp(job_text(job, "state"), "stopping"));
    kill_host(job, 1);
    subject_ended(job, 128 + SIGTERM);
    assert_true(host_is_clean(HOST_1));
    subject_resume(directory, 2);
}

static void output_arrives_whole_past_a_stalled_reader(void **) {
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    struct job *job = SUBJECT(.options = LIST("--hosts", (HOST_1 "," HOST_2), "--timeout", "0.7"),
                              .out = text_of("/proc/self/fd/%d", ends[1]));
    job->out = "/dev/null";
    close(ends[1]);
    job_await(job, "step", 1);
    subject_order("flood");
    usleep(1400000);
    assert_non_null(job_status(job));
    assert_string_equal(job_text(job, "state"), "running");
    FILE *output = fdopen(ends[0], "r");
    size_t count = 0;
    for (int byte; (byte = getc(output)) != EOF; count++)
        assert_int_equal(byte, flood_byte(count));
    fclose(output);
    assert_int_equal(count, FLOOD_BYTES);
    const struct outcome *outcome = subject_ended(job, 0);
    assert_complained(outcome, "ranks: 2\n");
    assert_outcome(outcome, !strstr(outcome->err, "tern: "));
    assert_true(host_is_clean(HOST_1) && host_is_clean(HOST_2));
}

/* Shared memory has room, but the host says that it has none. */
static void checkpoint_waits_for_free_memory(void **) {
    const char *fake = text_of("%s/meminfo", scratch_folder());
    FILE *file = fopen(fake, "w");
    assert_true(file && fputs("MemAvailable: 1 kB\n", file) >= 0 && !fclose(file));
    struct job *job = SUBJECT(.command = LIST("--tern-checkpoint=off"));
    job_await(job, "step", 1);
    assert_int_equal(mount(fake, "/proc/meminfo", nullptr, MS_BIND, nullptr), 0);
    assert_refused(job_command(job, "checkpoint", nullptr), "tern: ", LIST("too little memory"));
    assert_int_equal(umount2("/proc/meminfo", MNT_DETACH), 0);
    assert_succeeded(job_command(job, "checkpoint", nullptr));
    subject_finish(job);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(spare_replaces_a_host_and_then_the_job_shrinks),
        JOB_TEST(cut_off_host_ends_its_own_ranks),
        JOB_TEST(buddies_copies_complete_a_save),
        JOB_TEST(output_arrives_whole_past_a_stalled_reader),
        JOB_TEST(checkpoint_waits_for_free_memory),
    };
    return job_test_on_hosts(argc, argv, tests, sizeof tests / sizeof *tests);
}
