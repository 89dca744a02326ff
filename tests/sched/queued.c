#include "queued.h"

#include "internal.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WORDS = 32 };

static struct job queue;
static const char *outputs;

/* Each list may be nullptr. */
static const char *const *joined(const char *const *first, const char *const *second) {
    const char **words = keep(calloc(MOST_WORDS + 1, sizeof *words));
    size_t count = 0;
    while (first && *first && count < MOST_WORDS)
        words[count++] = *first++;
    while (second && *second && count < MOST_WORDS)
        words[count++] = *second++;
    assert_true(count < MOST_WORDS);
    return words;
}

static struct job *start(const char *jobs, const char *const *options, bool on_hosts) {
    outputs = scratch_folder();
    const char *log = scratch_file("log", ""),
               *temporary = on_hosts ? text_of("%s", getenv("TMPDIR")) : scratch_folder();
    queue = (struct job){
        .name = text_of("q%d", getpid()), .command = "tern sched run", .out = log, .err = log};
    const char *const *words =
        joined(LIST("tern", "sched", "run", "--queue", queue.name, "--output", outputs,
                    "--no-standby", jobs ? scratch_file("jobs", jobs) : nullptr),
               options);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    queue.pid = fork();
    assert_true(queue.pid >= 0);
    if (!queue.pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        set_environment(&(struct launch){.three_hosts = on_hosts}, temporary);
        if (on_hosts)
            setenv("HYDRA_IFACE", "bridge0", 1);
        if (dup2(open(log, O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO) >= 0 &&
            dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
            execv(TERN, (char *const *)words);
        _exit(EXIT_FAILURE);
    }
    job_await_text(&queue, " cores\n");
    return &queue;
}

struct job *queue_start(const char *jobs, const char *const *options) {
    return start(jobs, options, false);
}

struct job *queue_start_on(const char *hosts) {
    return start(nullptr, LIST("--hosts", hosts, "--rsh", host_rsh()), true);
}

const struct outcome *queue_command(const char *verb, const char *const *words) {
    return RUN(.program = TERN, .args = joined(LIST("sched", verb, "--queue", queue.name), words));
}

static struct member member_named(const char *name, const char *folder) {
    struct member member = {queue, folder};
    member.job.name = name;
    member.job.out = text_of("%s/%s.out", outputs, name);
    return member;
}

struct member queue_member(int number) {
    return member_named(text_of("%s-%d", queue.name, number), nullptr);
}

struct member queue_subject(const char *const *options, const char *const *arguments) {
    const char *folder = scratch_folder();
    const struct outcome *o =
        queue_command("submit", joined(options, joined(LIST((SUBJECT), folder), arguments)));
    assert_succeeded(o);
    return member_named(text_of("%.*s", (int)strcspn(o->out, "\n"), o->out), folder);
}

void member_await(const struct member *member, const char *news) {
    job_await_text(&member->job, text_of(" %s %s", member->job.name, news));
}

size_t member_news(const struct member *member, const char *news) {
    const char *log = read_text(queue.err);
    const char *found = strstr(log, text_of(" %s %s", member->job.name, news));
    return found ? (size_t)(found - log) : SIZE_MAX;
}

void assert_before(size_t first, size_t second) {
    assert_true(first < second && second != SIZE_MAX);
}

/* The status lasts until the next call. */
void member_await_size(struct member *member, int size) {
    static json_t *last;
    struct job *job = &member->job;
    job->status = nullptr;
    AWAIT(job, job_status(job) && !strcmp(job_text(job, "state"), "running") &&
                   json_array_size(json_object_get(job->status, "ranks")) == (size_t)size);
    json_decref(last);
    last = job->status;
}

void member_touch(const struct member *member, const char *file) {
    assert_int_equal(mkdir(text_of("%s/%s", member->folder, file), 0700), 0);
}

const char *member_output(const struct member *member) {
    return read_text(member->job.out);
}

const struct outcome *queue_finish(void) {
    assert_succeeded(queue_command("close", nullptr));
    return job_finish(&queue);
}

int queue_teardown(void **) {
    if (queue.pid) {
        kill(queue.pid, SIGINT);
        job_finish(&queue);
    }
    return 0;
}
