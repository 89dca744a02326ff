/* What comes in on the job's socket, and the clients that wait for a checkpoint or a stop. */
#include "ft/disk.h"
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct waiter {
    struct waiter *next;
    json_t *request;
    enum { DEFERRED, AWAITING_CHECKPOINT, AWAITING_STOP, AWAITING_END, ANSWERED } state;
    json_t *held;          /* the answer, if AWAITING_END */
    json_int_t checkpoint; /* the number of the request for it */
};

static void answer(struct job *job, struct waiter *client, json_t *message) {
    server_answer(&job->server, field_whole(client->request, "ticket"), message);
    client->state = ANSWERED;
}

static json_t *verdict(bool done, const char *text) {
    return done ? server_done("%s", text) : server_refusal("%s", text);
}

static void hold(struct waiter *client, const char *text) {
    client->held = server_done("%s", text);
    client->state = AWAITING_END;
}

bool clients_await_checkpoint(const struct job *job) {
    for (const struct waiter *client = job->waiters; client; client = client->next)
        if (client->state == AWAITING_CHECKPOINT)
            return true;
    return false;
}

void clients_answer_checkpoints(struct job *job, json_int_t request, bool done, const char *text) {
    for (struct waiter *client = job->waiters; client; client = client->next)
        if (client->state == AWAITING_CHECKPOINT && client->checkpoint <= request)
            answer(job, client, verdict(done, text));
}

/* Success is told once the job has gone, so that its name is free again. */
void clients_answer_stops(struct job *job, bool done, const char *text) {
    for (struct waiter *client = job->waiters; client; client = client->next) {
        if (client->state == AWAITING_STOP && done)
            hold(client, text);
        else if (client->state == AWAITING_STOP)
            answer(job, client, verdict(false, text));
    }
}

static void note_found(const char *, void *found) {
    *(bool *)found = true;
}

static bool is_locked(const char *directory) {
    const int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    const bool locked = flock(folder, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    close(folder);
    return locked;
}

static bool check_directory(const struct job *job, const char *directory, struct problem *problem) {
    if (!*directory)
        return *job->directory ||
               problem_set(problem,
                           "job %s has no checkpoint directory: save it with --dir DIR, or end it "
                           "unsaved with --discard",
                           job->options.job);
    if (*directory != '/')
        return problem_set(problem, "the directory must be an absolute path");
    bool used = false;
    const int error =
        mkdir(directory, 0700) && errno != EEXIST ? errno : disk_list(directory, note_found, &used);
    if (error)
        return problem_set(problem, "cannot use %s: %s", directory, strerror(error));
    if (is_same_file(directory, job->directory))
        return true;
    if (is_locked(directory))
        return problem_set(problem, "another running job keeps its checkpoints in %s", directory);
    return !used || problem_set(problem, "%s already holds a checkpoint; choose another directory",
                                directory);
}

/* Until the program runs, nobody knows whether it has a checkpoint directory. */
static void take_stop(struct job *job, struct waiter *client) {
    const json_t *request = client->request;
    const char *directory = field_text(request, "directory");
    struct problem problem;
    client->state = AWAITING_STOP;
    if (job->phase >= PHASE_FINISHING)
        return;
    if (field_flag(request, "discard")) {
        job_say(job, "job %s was ended by tern stop, unsaved", job->options.job);
        hold(client, "the job has ended, unsaved");
        job_end(job, EXIT_SIGNALLED + SIGTERM);
    } else if (!job->has_run || (job->phase != PHASE_LIVE && *directory)) {
        client->state = DEFERRED;
    } else if (job->phase != PHASE_LIVE) {
        return; /* it shares the answer of the stop that is under way */
    } else if (!check_directory(job, directory, &problem)) {
        answer(job, client, verdict(false, problem.text));
    } else {
        stopping_begin(job, *directory ? directory : job->directory, false);
    }
}

static void add_waiter(struct job *job, json_t *request, bool stop) {
    struct waiter **end = &job->waiters;
    size_t count = 0;
    for (; *end; end = &(*end)->next)
        count++;
    *end = must(malloc(sizeof **end));
    **end = (struct waiter){.request = request, .state = stop ? DEFERRED : AWAITING_CHECKPOINT};
    if (count >= SERVER_MOST_CLIENTS && !field_flag(request, "discard"))
        answer(job, *end, server_refusal(SERVER_TOO_MANY));
    else if (!stop)
        (*end)->checkpoint = ++job->requests;
}

static void take(struct job *job, json_t *request) {
    const char *is = field_text(request, "is");
    if (!strcmp(is, "checkpoint") || !strcmp(is, "stop")) {
        add_waiter(job, request, !strcmp(is, "stop"));
    } else if (!strcmp(is, "mask") || !strcmp(is, "power") || !strcmp(is, "resize") ||
               !strcmp(is, "drain")) {
        changes_add(job, request);
    } else {
        server_answer(&job->server, field_whole(request, "ticket"),
                      strcmp(is, "status") ? server_refusal("the job knows no such request")
                                           : status_of(job));
        json_decref(request);
    }
}

static void forget(struct waiter **link) {
    struct waiter *client = *link;
    *link = client->next;
    json_decref(client->request);
    json_decref(client->held);
    free(client);
}

void clients_serve(struct job *job) {
    for (json_t *request; (request = server_next(&job->server, &job->loop));)
        take(job, request);
    for (struct waiter **link = &job->waiters; *link;) {
        if ((*link)->state == DEFERRED)
            take_stop(job, *link);
        if ((*link)->state == ANSWERED)
            forget(link);
        else
            link = &(*link)->next;
    }
}

void clients_close(struct job *job, int status) {
    server_unlist(&job->server);
    while (job->waiters) {
        if (job->waiters->state == AWAITING_END)
            answer(job, job->waiters, json_incref(job->waiters->held));
        forget(&job->waiters);
    }
    server_close(&job->server, status);
}
