/* A real Slurm cluster on the hosts of job_test_on_hosts: three nodes with two processors each.
 * Jobs in the partition `urgent` preempt the others, after a warning. */
#ifndef TESTS_SLURM_CLUSTER_H
#define TESTS_SLURM_CLUSTER_H

#include "supervised.h"

#define BATCH_SCRIPT (SOURCE_DIR "/docs/slurm/tern.sbatch")

/* Why there can be none here, or nullptr. */
const char *cluster_obstacle(void);

/* The nodes are called `name` and a digit, on host1 to host3. `settings` are those of
 * start-cluster. The working directory becomes a new folder. */
void cluster_start(const char *name, const char *const *settings);

/* Runs a command on the login node. NAME=VALUE may come before it. */
#define LOGIN(...) cluster_run(LIST(__VA_ARGS__))
const struct outcome *cluster_run(const char *const *words);

/* The job's name is its Slurm id. */
#define SUBMIT(...) cluster_submit(LIST(__VA_ARGS__))
struct job *cluster_submit(const char *const *words);

/* Runs `tern VERB ID WORDS...` from the login node. */
#define ASK(job, ...) cluster_ask((job), LIST(__VA_ARGS__))
const struct outcome *cluster_ask(const struct job *job, const char *const *words);

/* Into job->status. */
void cluster_await_status(struct job *job, const char *field, long long least);

/* A line of squeue, without its end. */
const char *cluster_show(const struct job *job, const char *format);
void cluster_await_state(const struct job *job, const char *state);

/* Waits until the job is back in the queue, and spares it Slurm's pause of two minutes. */
void cluster_hurry_requeued(const struct job *job);

#endif
