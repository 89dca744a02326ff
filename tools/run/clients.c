/* The control socket. A connection carries one request and its answer. */
#include "ft/disk.h"
#include "runtime/link/socket.h"
#include "tools/job/process.h"
#include "tools/run/job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CLIENTS = 128 };

/* For a client to send its request, and again to take its answer. */
static const double CLIENT_SECONDS = 5;

struct client {
    struct client *next;
    struct channel channel;
    enum { ASKING, DEFERRED, AWAITING_CHECKPOINT, AWAITING_STOP, AWAITING_END, ANSWERED } state;
    double since;
    bool stirred;
    json_t *held;       /* the request if DEFERRED, the answer if AWAITING_END */
    json_int_t request; /* for a checkpoint */
};

static void answer(const struct job *job, struct client *client, json_t *message) {
    channel_send(&client->channel, message);
    client->state = ANSWERED;
    client->since = job->loop.now;
}

static json_t *verdict(bool done, const char *text) {
    return json_pack("{ss so}", "is", done ? "done" : "refused", done ? "text" : "why",
                     json_lossy(text));
}

static void hold(struct client *client, json_t *json) {
    json_decref(client->held);
    client->held = json;
}

bool clients_await_checkpoint(const struct job *job) {
    for (const struct client *client = job->clients; client; client = client->next)
        if (client->state == AWAITING_CHECKPOINT)
            return true;
    return false;
}

void clients_answer_checkpoints(struct job *job, json_int_t request, bool done, const char *text) {
    for (struct client *client = job->clients; client; client = client->next)
        if (client->state == AWAITING_CHECKPOINT && client->request <= request)
            answer(job, client, verdict(done, text));
}

/* Success is told once the job has gone, so that its name is free again. */
void clients_answer_stops(struct job *job, bool done, const char *text) {
    for (struct client *client = job->clients; client; client = client->next) {
        if (client->state == AWAITING_STOP && done) {
            hold(client, verdict(true, text));
            client->state = AWAITING_END;
        } else if (client->state == AWAITING_STOP) {
            answer(job, client, verdict(false, text));
        }
    }
}

static void note_found(const char *path, void *found) {
    (void)path;
    *(bool *)found = true;
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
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
static void take_stop(struct job *job, struct client *client, json_t *request) {
    const char *directory = field_text(request, "directory");
    struct problem problem;
    client->state = AWAITING_STOP;
    if (job->phase >= PHASE_FINISHING)
        return;
    if (field_flag(request, "discard")) {
        job_say(job, "job %s was ended by tern stop, unsaved", job->options.job);
        hold(client, verdict(true, "the job has ended, unsaved"));
        client->state = AWAITING_END;
        job_end(job, EXIT_SIGNALLED + SIGTERM);
    } else if (!job->has_run || (job->phase != PHASE_LIVE && *directory)) {
        hold(client, json_incref(request));
        client->state = DEFERRED;
    } else if (job->phase != PHASE_LIVE) {
        return; /* it shares the answer of the stop that is under way */
    } else if (!check_directory(job, directory, &problem)) {
        answer(job, client, verdict(false, problem.text));
    } else {
        stopping_begin(job, *directory ? directory : job->directory, false);
    }
}

static void take(struct job *job, struct client *client, const struct message *request) {
    if (!*request->is) {
        answer(job, client, verdict(false, "a request is one line of JSON, of at most 16 KiB"));
    } else if (field_whole(request->json, "protocol") != PROTOCOL) {
        answer(job, client, verdict(false, "the job speaks version 1 of the protocol"));
    } else if (message_is(request, "status")) {
        answer(job, client, status_of(job));
    } else if (message_is(request, "checkpoint")) {
        client->state = AWAITING_CHECKPOINT;
        client->request = ++job->requests;
    } else if (message_is(request, "stop")) {
        take_stop(job, client, request->json);
    } else {
        answer(job, client, verdict(false, "the job knows no such request"));
    }
}

static void forget(struct client **link) {
    struct client *client = *link;
    *link = client->next;
    channel_close(&client->channel);
    json_decref(client->held);
    free(client);
}

/* Where there are too many, the oldest that has asked for nothing makes room. */
static void admit(struct job *job, int socket) {
    struct client **end = &job->clients, **idle = NULL;
    size_t count = 0;
    for (; *end; end = &(*end)->next, count++)
        if (!idle && (*end)->state == ASKING)
            idle = end;
    struct client *client = must(malloc(sizeof *client));
    *client = (struct client){.channel = channel_open(socket, socket, SHORT_MESSAGE),
                              .since = job->loop.now};
    *end = client;
    if (count >= MOST_CLIENTS && !idle)
        answer(job, client, verdict(false, "the job has too many requests waiting"));
    if (count >= MOST_CLIENTS)
        forget(idle ? idle : end);
}

void clients_watch(struct job *job) {
    loop_watch(&job->loop, job->listener, POLLIN, &job->called);
    for (struct client *client = job->clients; client; client = client->next) {
        if (client->state == ASKING)
            channel_watch(&client->channel, &job->loop);
        else /* only a hang-up matters, or room for the answer */
            loop_watch(&job->loop, client->channel.out,
                       channel_flushed(&client->channel) ? 0 : POLLOUT, &client->stirred);
    }
}

/* Returns whether the connection is still of use. */
static bool serve(struct job *job, struct client *client) {
    struct message request;
    const bool hung_up = client->stirred && channel_flushed(&client->channel);
    channel_pump(&client->channel);
    if (client->state == ASKING && channel_next(&client->channel, &request))
        take(job, client, &request);
    else if (client->state == DEFERRED)
        take_stop(job, client, client->held);
    client->channel.ready = false;
    if (client->state == ASKING ? client->channel.ended
                                : client->state == ANSWERED && channel_flushed(&client->channel))
        return false;
    const bool our_turn = client->state != ASKING && client->state != ANSWERED;
    return our_turn ? !hung_up : !loop_due(&job->loop, client->since + CLIENT_SECONDS);
}

void clients_serve(struct job *job) {
    const int socket = job->called ? socket_accept(job->listener, NULL) : -1;
    if (socket >= 0)
        admit(job, socket);
    for (struct client **link = &job->clients; *link;) {
        if (serve(job, *link))
            link = &(*link)->next;
        else
            forget(link);
    }
}

void clients_close(struct job *job) {
    while (job->clients) {
        struct client *client = job->clients;
        if (client->state == AWAITING_END)
            answer(job, client, json_incref(client->held));
        else if (client->state != ANSWERED)
            answer(job, client, verdict(false, "the job ended first"));
        forget(&job->clients);
    }
}
