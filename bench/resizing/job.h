/* A job of tern-bench-resized under tern run. */
#ifndef BENCH_RESIZING_JOB_H
#define BENCH_RESIZING_JOB_H

#include "driver/figures.h"
#include "driver/machine.h"

#include <jansson.h>

struct job {
    struct running running;
    int reports;          /* that it has printed */
    double stopped, step; /* in the last of them */
};

/* `hosts` is nullptr for one host. `options` are tern run's, and `flags` the program's. Returns
 * once the job has made its first report. */
struct job job_start(const struct work *work, const struct machine *hosts, const char *options,
                     const char *flags);

/* Runs `tern VERB NAME WORDS`, and returns what it printed, from malloc. The words may be nullptr.
 */
char *job_command(const char *verb, const char *arguments);

/* The same, for one that changes the number of ranks: waits for the job's next report. */
void job_change(struct job *job, const char *verb, const char *arguments);

void job_await_report(struct job *job);

const char *job_name(void);
json_t *job_status(void);
pid_t job_pid(const json_t *status, size_t rank);

/* Waits for a job that has been told to end, or tells it first. */
void job_finish(const struct job *job);
void job_stop(const struct job *job);

#endif
