#include "cluster.h"

#include "internal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A question to Slurm takes as long as several of job_pause's polls. */
enum { MOST_WORDS = 40, POLLS_A_QUESTION = 4 };

static const char *folder;

static const struct outcome *run_joined(const char *const *first, const char *const *rest) {
    const char *words[MOST_WORDS + 1] = {};
    size_t count = 0;
    for (const char *const *word = first; *word; word++)
        words[count++] = *word;
    for (; *rest; rest++) {
        assert_true(count < MOST_WORDS);
        words[count++] = *rest;
    }
    return RUN(.program = "/usr/bin/env", .args = words);
}

/* Nothing is inherited, least of all what would lead to another cluster. */
static const char *const *environment_then(const char *const *words) {
    const char *const *settings =
        LIST("-i", text_of("SLURM_CONF=%s/slurm.conf", folder),
             text_of("PATH=" BIN_DIR ":%s:/usr/sbin", getenv("PATH")), "OMPI_MCA_pml=ob1",
             "OMPI_MCA_btl=self,vader,tcp", "OMPI_MCA_mpi_yield_when_idle=1", "UCX_TLS=self,tcp",
             "HWLOC_PLUGINS_PATH=/nonexistent", ("LSAN_OPTIONS=" LEAK_OPTIONS));
    const char **all = keep(calloc(MOST_WORDS + 1, sizeof *all));
    size_t count = 0;
    while (*settings)
        all[count++] = *settings++;
    while (*words)
        all[count++] = *words++;
    return all;
}

const char *cluster_obstacle(void) {
    if (geteuid())
        return "slurmd needs root";
    const char *search = "PATH=$PATH:/usr/sbin; command -v slurmctld && command -v slurmd && "
                         "command -v sbatch";
    return RUN(.program = "/bin/sh", .args = LIST("-c", search))->status ? "Slurm isn't installed"
                                                                         : nullptr;
}

void cluster_start(const char *name, const char *const *settings) {
    folder = scratch_folder();
    assert_succeeded(
        run_joined(environment_then(LIST(text_of("TMPDIR=%s", getenv("TMPDIR")),
                                         (SOURCE_DIR "/tests/slurm/start-cluster"), folder, name)),
                   settings));
    assert_int_equal(chdir(scratch_folder()), 0);
}

const struct outcome *cluster_run(const char *const *words) {
    return run_joined(environment_then(LIST(nullptr)), words);
}

static const char *first_line(const struct outcome *outcome) {
    assert_succeeded(outcome);
    return text_of("%.*s", (int)strcspn(outcome->out, "\n"), outcome->out);
}

struct job *cluster_submit(const char *const *words) {
    const char *log = scratch_file("log", "");
    const struct outcome *outcome = run_joined(
        environment_then(LIST("sbatch", "--parsable", text_of("--output=%s", log))), words);
    struct job *job = keep(malloc(sizeof *job));
    *job = (struct job){
        .name = first_line(outcome), .command = outcome->command, .out = "/dev/null", .err = log};
    return job;
}

const struct outcome *cluster_ask(const struct job *job, const char *const *words) {
    return run_joined(environment_then(LIST((SOURCE_DIR "/docs/slurm/tern-job"), job->name)),
                      words);
}

void cluster_await_status(struct job *job, const char *field, long long least) {
    static json_t *latest;
    for (int polls = 0;; polls += POLLS_A_QUESTION) {
        json_decref(latest);
        job->status = latest = json_loads(ASK(job, "status", "--json")->out, 0, nullptr);
        if (latest && job_number(job, field) >= least)
            return;
        job_pause(job, &polls, text_of("%s at least %lld", field, least));
    }
}

const char *cluster_show(const struct job *job, const char *format) {
    return first_line(
        LOGIN("squeue", "--noheader", "--states=all", "--jobs", job->name, "--format", format));
}

void cluster_await_state(const struct job *job, const char *state) {
    for (int polls = 0; strcmp(cluster_show(job, "%T"), state) != 0; polls++)
        job_pause(job, &polls, state);
}

void cluster_hurry_requeued(const struct job *job) {
    cluster_await_state(job, "PENDING");
    /* A node refuses a job in the very second in which it revoked its credential. */
    assert_succeeded(
        LOGIN("scontrol", "update", text_of("JobId=%s", job->name), "StartTime=now+1"));
    cluster_await_state(job, "RUNNING");
}
