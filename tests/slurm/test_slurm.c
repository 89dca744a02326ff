/* Jobs under a real slurmctld and three slurmd. */
#include "cluster.h"
#include "flood.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SUBJECT_HERE "run-subject", ".", "--tern-checkpoint=0.2"

static void assert_placed(struct job *job, const char *expected) {
    cluster_await_status(job, "step", 1);
    const char *hosts = "";
    for (size_t rank = 0; job_item(job, "ranks", rank); rank++)
        hosts = text_of("%s%s%s", hosts, rank ? " " : "",
                        json_string_value(json_object_get(job_item(job, "ranks", rank), "host")));
    assert_string_equal(hosts, expected);
}

static void assert_declined(const struct outcome *outcome, const char *words) {
    assert_refused(outcome, "tern: ", LIST(words));
}

static struct job *queue_for_a_whole_node(void) {
    return SUBMIT("--exclusive", "--wrap", "hostname");
}

static void assert_ran_on(const struct job *job, const char *host) {
    cluster_await_state(job, "COMPLETED");
    assert_string_equal(read_text(job->err), text_of("%s\n", host));
}

static void await_saves(const struct job *job, int count) {
    AWAIT(job, count_lines_starting(read_text(job->err),
                                    text_of("tern: job %s is saved", job->name)) == count);
}

static void end_subject(const struct job *job) {
    assert_int_equal(mkdir("end", 0700), 0);
    cluster_await_state(job, "COMPLETED");
    assert_int_equal(count_lines_starting(read_text(job->err), "started"), 1);
    assert_null(strstr(read_text(job->err), "Sanitizer"));
}

/* The subject checks its own state at every step. Here the nodes aren't named as their hosts. */
static void batch_job_recovers_gives_a_node_back_and_outlives_preemption(void **) {
    cluster_start("n", LIST("pgid"));
    struct job *job = SUBMIT("--nodes=3", "--ntasks=4", BATCH_SCRIPT, SUBJECT_HERE);
    cluster_await_status(job, "protected", 1);
    cluster_await_status(job, "standby_ready", 1);
    assert_placed(job, "n1 n1 n2 n3");
    job_signal(job, "ranks", 2, SIGKILL);
    cluster_await_status(job, "recoveries", 1);

    const struct job *queued = queue_for_a_whole_node();
    assert_declined(ASK(job, "resize", "5"), "room for 4 ranks");
    assert_declined(ASK(job, "drain", "n1", "--release"), "tern run itself is on n1");
    assert_string_equal(cluster_show(queued, "%T"), "PENDING");
    assert_succeeded(ASK(job, "drain", "n2", "--release"));
    assert_string_equal(cluster_show(job, "%N"), "n[1,3]");
    assert_ran_on(queued, "host2");
    assert_declined(ASK(job, "resize", "3", "--hosts", "n1,n2"), "n2 is not among the nodes");
    assert_succeeded(ASK(job, "resize", "3", "--hosts", "n3:2,n1:1"));
    assert_placed(job, "n1 n3 n3");
    assert_int_equal(job_number(job, "recoveries"), 1);

    /* A step that is just starting holds up a signal to the others on its node. */
    cluster_await_status(job, "standby_ready", 1);
    const struct job *urgent =
        SUBMIT("--partition=urgent", "--nodelist=n3", "--exclusive", "--wrap", "hostname");
    await_saves(job, 1);
    assert_ran_on(urgent, "host3");
    cluster_hurry_requeued(job);
    assert_placed(job, "n1 n1 n2 n3");
    end_subject(job);
}

static void assert_flood(const char *path) {
    FILE *output = fopen(path, "r");
    assert_non_null(output);
    size_t count = 0;
    for (int byte; (byte = getc(output)) != EOF; count++)
        assert_int_equal(byte, flood_byte(count));
    fclose(output);
    assert_int_equal(count, FLOOD_BYTES);
}

/* The later launches still have the environment of three nodes, and settings for other steps. */
static void allocation_serves_on_after_a_release(void **) {
    cluster_start("host", LIST("linuxproc"));
    const char *script = scratch_file(
        "script", "#!/bin/sh -e\n"
                  "export SLURM_LABELIO=1 SQUEUE_PARTITION=urgent\n"
                  "tern run --job $SLURM_JOB_ID run-subject . --tern-checkpoint=0.2\n"
                  "tern run stencil --steps 20 >stencil\n"
                  "mkdir -p other/flood\n"
                  "tern run --hosts host2 --no-standby run-subject other >bytes 2>/dev/null\n");
    struct job *job = SUBMIT("--nodes=3", "--ntasks-per-node=1", "--cpus-per-task=2", script);
    assert_placed(job, "host1 host2 host3");
    const struct job *queued = queue_for_a_whole_node();
    assert_succeeded(ASK(job, "resize", "1"));
    assert_string_equal(cluster_show(job, "%N"), "host[1-3]");
    assert_succeeded(ASK(job, "resize", "2", "--release"));
    assert_placed(job, "host1 host2");
    assert_ran_on(queued, "host3");
    end_subject(job);
    const struct outcome *alone = RUN(.program = "stencil", .args = LIST("--steps", "20"));
    assert_non_null(strstr(read_text("stencil"), printed_value(alone, "checksum: ")));
    assert_flood("bytes");
    assert_false(path_exists(text_of("slurm_job_%s_resize.sh", job->name)));
}

static void requeued_job_resumes_and_a_cancelled_one_stays_away(void **) {
    cluster_start("host", LIST("pgid", "disable_job_shrink"));
    struct job *job = SUBMIT("--nodes=2", BATCH_SCRIPT, SUBJECT_HERE);
    cluster_await_status(job, "protected", 1);
    assert_succeeded(LOGIN("scontrol", "requeue", job->name));
    await_saves(job, 1);
    cluster_hurry_requeued(job);

    cluster_await_status(job, "checkpoints", 1);
    assert_declined(ASK(job, "resize", "1", "--release"),
                    "Slurm didn't take them back: Requested operation not supported");
    assert_succeeded(ASK(job, "resize", "2", "--hosts", "host1,host2"));
    assert_succeeded(LOGIN("scancel", "--batch", "--signal=USR1", job->name)); /* time is short */
    await_saves(job, 2);
    cluster_hurry_requeued(job);

    cluster_await_status(job, "checkpoints", 1);
    assert_placed(job, "host1 host2");
    assert_succeeded(LOGIN("scancel", job->name));
    await_saves(job, 3);
    cluster_await_state(job, "CANCELLED");
    assert_int_equal(count_lines_starting(read_text(job->err), "started"), 1);
}

static void check_login_node(void) {
    const struct outcome *outcome =
        LOGIN("salloc", "--quiet", "--nodelist=n2,n3", "--nodes=2", "tern", "run", "run-subject",
              ".", "getenv", "SLURM_JOB_ID");
    assert_succeeded(outcome);
    assert_printed(outcome, "[1]\n");
    assert_declined(LOGIN("salloc", "--quiet", "tern", "run", "-n", "2", "stencil"),
                    "the allocation has room for 1 ranks");
    assert_declined(LOGIN("salloc", "--quiet", "tern", "run", "--hosts", "localhost", "stencil"),
                    "localhost is not among the nodes");
    assert_declined(LOGIN("SLURM_JOB_ID=1", "SLURM_JOB_NODELIST=n2", "tern", "run", "stencil"),
                    "it isn't running");
    assert_declined(LOGIN("SLURM_JOB_ID=1 2", "tern", "run", "stencil"), "SLURM_JOB_ID");
}

static void salloc_and_plain_srun_work(void **) {
    cluster_start("n", LIST("pgid"));
    check_login_node();
    const bool hydra = strstr(LOGIN(MPIEXEC, "--version")->out, "HYDRA");
    struct job *job = SUBMIT(
        "--nodes=3", "--wrap",
        text_of("srun --mpi=%s run-subject . --tern-job=$SLURM_JOB_ID", hydra ? "pmi2" : "pmix"));
    cluster_await_status(job, "step", 1);
    assert_succeeded(ASK(job, "mask", "011"));
    AWAIT(job, (cluster_await_status(job, "step", 1), job_number(job, "active") == 2));
    assert_int_equal(json_integer_value(json_object_get(job_item(job, "ranks", 0), "objects")), 0);
    assert_succeeded(ASK(job, "mask", "111"));
    cluster_await_status(job, "active", 3);
    end_subject(job);
}

static void slurm_is_missing(void **) {
    print_message("Skipped, because %s\n", cluster_obstacle());
    skip();
}

int main(int argc, char **argv) {
    const struct CMUnitTest none[] = {cmocka_unit_test(slurm_is_missing)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batch_job_recovers_gives_a_node_back_and_outlives_preemption),
        cmocka_unit_test(allocation_serves_on_after_a_release),
        cmocka_unit_test(requeued_job_resumes_and_a_cancelled_one_stays_away),
        cmocka_unit_test(salloc_and_plain_srun_work),
    };
    if (cluster_obstacle())
        return cmocka_run_group_tests(none, nullptr, nullptr);
    return job_test_on_hosts(argc, argv, tests, sizeof tests / sizeof *tests);
}
