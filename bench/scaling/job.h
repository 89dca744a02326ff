/* The counted job under tern run, and what it has counted. */
#ifndef BENCH_SCALING_JOB_H
#define BENCH_SCALING_JOB_H

#include "board.h"
#include "cluster.h"

struct job {
    struct running running;
    struct board *board;
    int file, ranks;
    int64_t marks[BOARD_ROWS][COUNTERS];
};

/* Returns once its objects exist. */
void job_start(struct job *job, const struct cluster *cluster, int ranks, const char *flags);
void job_stop(struct job *job);

/* Starts all counts afresh, and gives one. */
void job_mark(struct job *job);
int64_t job_count(const struct job *job, int rank, enum counter counter);

/* Each of these returns when it is done, and all that was sent has been received. */
void job_await_result(struct job *job, enum errand errand);
void job_await_pause(struct job *job, enum errand errand);
void job_await_rounds(struct job *job, int rounds);
void job_checkpoint(struct job *job);
void job_mask(struct job *job, const char *mask);

/* Kills the last rank. The counts are then the new generation's, from its launch. */
void job_crash(struct job *job);

#endif
