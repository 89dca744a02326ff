/* Starts a job under `tern run`, and queries and harms it while it runs. One job at a time.
 *
 *     struct job *job = START(.ranks = 2, .command = LIST("stencil", "--steps", "9999"));
 *     job_await_ready(job);
 *     job_signal(job, "ranks", 1, SIGKILL);
 *     assert_succeeded(job_finish(job));
 *
 * List a test with JOB_TEST, so that its job ends even if it fails. */
#ifndef TESTS_RUN_SUPERVISED_H
#define TESTS_RUN_SUPERVISED_H

#include "support.h"

#include <jansson.h>
#include <sys/types.h>

#define TERN BIN_DIR "/tern"

/* The hosts that job_test_on_hosts provides. */
#define HOST_1 "10.77.0.1"
#define HOST_2 "10.77.0.2"
#define HOST_3 "10.77.0.3"

struct job_plan {
    int ranks;
    const char *const *command; /* a name in BIN_DIR or a path, and arguments */
    const char *const *options; /* of tern run */
    const char *const *env;
    const char *name;  /* a new one by default */
    bool unsupervised; /* under plain mpiexec, on this host */
    const char *out;   /* where standard output goes; a new file by default */
};

struct job {
    const char *name, *command, *out, *err;
    pid_t pid; /* of tern run; 0 once it has been reaped */
    bool unsupervised;
    json_t *status; /* the latest answer of tern status --json */
};

#define START(...) job_start(&(const struct job_plan){__VA_ARGS__})
struct job *job_start(const struct job_plan *plan);

/* Runs `tern VERB NAME WORDS...`. */
const struct outcome *job_command(const struct job *job, const char *verb,
                                  const char *const *words);

/* A Unix socket, or -1. */
int socket_at(const char *path, bool listening);

/* Both send on a new connection to the job, and return it, or -1. `fields` are JSON, or empty. */
int job_send(const struct job *job, const char *text);
int job_request(const struct job *job, const char *kind, const char *fields);

/* Empty if none comes within a minute. The second then closes the connection. */
const char *next_line_on(int descriptor);
const char *answer_on(int descriptor);

/* Returns nullptr where the job doesn't answer. The last answer stays in job->status. */
const json_t *job_status(struct job *job);

/* Of job->status. A flag counts as 0 or 1. */
long long job_number(const struct job *job, const char *field);
const char *job_text(const struct job *job, const char *field);
const json_t *job_item(const struct job *job, const char *list, size_t index);
pid_t job_pid(const struct job *job, const char *list, size_t index);

/* `list` is "ranks", "standby", or "hosts" for an agent. */
void job_signal(const struct job *job, const char *list, size_t index, int signal_number);

/* These fail the test, and show the job's output, after 30 s. */
#define AWAIT(job, condition)           \
    for (int polls_ = 0; !(condition);) \
    job_pause((job), &polls_, #condition)
void job_pause(const struct job *job, int *polls, const char *awaited);
void job_await(struct job *job, const char *field, long long least);
void job_await_text(const struct job *job, const char *on_standard_error);

/* Running, with a checkpoint and a standby. */
void job_await_ready(struct job *job);

/* Waits for tern run to end, and then for every process that it started. */
const struct outcome *job_finish(struct job *job);

bool process_has_ended(pid_t pid);
bool path_exists(const char *path);
__attribute__((returns_nonnull)) const char *job_home(const char *name);

int job_teardown(void **state);
#define JOB_TEST(test) cmocka_unit_test_teardown(test, job_teardown)

/* The main of a program whose tests each get three fresh namespace hosts, or are skipped where that
 * can't be done. Jobs reach them through host_rsh() unless they give --rsh. */
int job_test_on_hosts(int argc, char **argv, const struct CMUnitTest *tests, size_t count);
const char *host_rsh(void);

/* Whether no job has files in its shared memory. */
bool host_is_clean(const char *host);

#endif
