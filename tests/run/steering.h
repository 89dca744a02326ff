/* Starts and steers run-subject, which takes a checkpoint every 50 ms unless told otherwise. */
#ifndef TESTS_RUN_STEERING_H
#define TESTS_RUN_STEERING_H

#include "supervised.h"

/* The plan's command is what comes after the program and its folder. It has 2 ranks by default. */
#define SUBJECT(...) subject_start("run-subject", &(const struct job_plan){__VA_ARGS__})
struct job *subject_start(const char *program, const struct job_plan *plan);

void subject_order(const char *name);

/* Holds a handler until the order "block" is withdrawn. */
void subject_block(const struct job *job);
void subject_withdraw(const char *name);

const char *subject_agent_folder(void);

/* Waits for the job's end, and checks its status and that it has left nothing. */
const struct outcome *subject_ended(struct job *job, int status);

/* Ends the job, and checks too that it started only once. */
const struct outcome *subject_finish(struct job *job);

/* Goes on from a directory, and checks that at least this many steps had been saved. */
void subject_resume(const char *directory, long long steps);

#endif
