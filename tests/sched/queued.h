/* Runs `tern sched run` in the background, one queue at a time. It is a `struct job`, so that
 * AWAIT, job_await_text and job_finish work on it. List a test with QUEUE_TEST. */
#ifndef TESTS_SCHED_QUEUED_H
#define TESTS_SCHED_QUEUED_H

#include "supervised.h"

#define SUBJECT BIN_DIR "/run-subject"

/* Without a job file if `jobs` is nullptr. Returns once the queue listens. */
struct job *queue_start(const char *jobs, const char *const *options);

/* On the hosts of job_test_on_hosts. */
struct job *queue_start_on(const char *hosts);

/* Runs `tern sched VERB WORDS...` on the queue. */
const struct outcome *queue_command(const char *verb, const char *const *words);

/* A job of the queue, as `tern status` and the like know it. */
struct member {
    struct job job;
    const char *folder; /* which steers a run-subject */
};

/* The queue's job with this number, counted from 1. */
struct member queue_member(int number);

/* Submits a run-subject, with these options before it and these arguments after. */
struct member queue_subject(const char *const *options, const char *const *arguments);

void member_await(const struct member *member, const char *news);
void member_await_size(struct member *member, int size);
void member_touch(const struct member *member, const char *file);
const char *member_output(const struct member *member);

/* Where the queue's log first tells this of the job; SIZE_MAX if it doesn't. */
size_t member_news(const struct member *member, const char *news);

/* Both are in the log, in this order. */
void assert_before(size_t first, size_t second);

/* Closes the queue, and waits for it and for every process that it started. */
const struct outcome *queue_finish(void);

int queue_teardown(void **state);
#define QUEUE_TEST(test) cmocka_unit_test_teardown(test, queue_teardown)

#endif
