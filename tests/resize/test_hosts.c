/* Resizing onto other hosts, and draining them. */
#include "../campaign/stores.h"
#include "checks.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static void a_drained_host_can_be_switched_off(void **) {
    struct job *job = SUBJECT(.ranks = 3, .command = LIST("--tern-checkpoint=off"),
                              .options = LIST("--hosts", (HOST_1 ":2," HOST_2), "--spares", HOST_3,
                                              "--no-standby"));
    await_progress(job);
    change(job, "drain", LIST(HOST_1));
    assert_true(ranks_on(job, HOST_2) == 1 && ranks_on(job, HOST_3) == 2);
    assert_string_equal(job_text(job, "against"), "host");
    assert_true(host_is_clean(HOST_1));
    host_destroy(HOST_1);
    /* Only a checkpoint that has no part on the first host survives this. */
    host_destroy(HOST_2);
    job_await(job, "recoveries", 1);
    await_progress(job);
    assert_change_refused(job, "drain", LIST(HOST_3), LIST("no room"));
    const struct outcome *outcome = subject_finish(job);
    assert_outcome(outcome, !strstr(outcome->err, HOST_1));
}

static void a_job_grows_onto_new_hosts_and_leaves_all_old_ones(void **) {
    struct job *job = SUBJECT(.ranks = 1, .options = LIST("--no-standby", "--hosts", HOST_1));
    await_progress(job);
    assert_change_refused(job, "resize", LIST("2", "--hosts", (HOST_1 ",10.77.0.9")),
                          LIST("cannot use host 10.77.0.9"));
    change(job, "resize", LIST("3", "--hosts", (HOST_1 "," HOST_2)));
    assert_true(ranks_on(job, HOST_1) == 2 && ranks_on(job, HOST_2) == 1);
    change(job, "mask", LIST("001"));
    change(job, "drain", LIST(HOST_2));
    assert_true(ranks_on(job, HOST_2) == 0 && job_number(job, "active") == 2);
    change(job, "resize", LIST("2", "--hosts", HOST_3));
    assert_true(ranks_on(job, HOST_3) == 2 && job_number(job, "size") == 2);
    host_destroy(HOST_1);
    host_destroy(HOST_2);
    job_signal(job, "ranks", 0, SIGKILL);
    job_await(job, "recoveries", 1);
    assert_complained(subject_finish(job), "ranks: 2\n");
    assert_true(host_is_clean(HOST_3));
}

static void a_host_without_room_is_refused(void **) {
    struct job *job =
        START(.ranks = 2, .options = LIST("--hosts", (HOST_1 "," HOST_2), "--no-standby"),
              .command =
                  LIST("stencil", "--size=2000", "--steps=10000000", "--tern-checkpoint=off"));
    await_progress(job);
    assert_succeeded(
        RUN(.program = host_rsh(), .env = LIST(text_of("TMPDIR=%s", getenv("TMPDIR"))),
            .args = LIST(HOST_1, "mount --options-mode ignore -o remount,size=40m /dev/shm")));
    assert_change_refused(job, "drain", LIST(HOST_2), LIST(HOST_1, "too little free memory"));
    await_progress(job);
    assert_int_equal(ranks_on(job, HOST_2), 1);
    assert_succeeded(job_command(job, "stop", LIST("--discard")));
    assert_status(job_finish(job), 128 + SIGTERM);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(a_drained_host_can_be_switched_off),
        JOB_TEST(a_job_grows_onto_new_hosts_and_leaves_all_old_ones),
        JOB_TEST(a_host_without_room_is_refused),
    };
    return job_test_on_hosts(argc, argv, tests, sizeof tests / sizeof *tests);
}
