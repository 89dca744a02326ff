/* Changing a job, and checking what its status then says. */
#ifndef TESTS_RESIZE_CHECKS_H
#define TESTS_RESIZE_CHECKS_H

#include "steering.h"

/* Runs `tern VERB NAME WORDS...`, which has to succeed, and fetches the status. */
void change(struct job *job, const char *verb, const char *const *words);

/* The command is refused with these words, and the job keeps its processes and goes on. */
void assert_change_refused(struct job *job, const char *verb, const char *const *words,
                           const char *const *complaint);

/* Of job->status: a 1 for each active rank, which has objects, and a 0 for each that has none. */
const char *mask_of(const struct job *job);

int ranks_on(const struct job *job, const char *host);

/* Returns once the job has made some more steps. */
void await_progress(struct job *job);

/* Reads a stream up to the next event of this kind. Empty if it ends first. */
const char *next_event(int stream, const char *kind);

#endif
