#include "runtime/control/front.h"

#include "runtime/controller.h"
#include "runtime/transport/world.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static struct {
    struct background thread;
    int bell, status;
    atomic_bool closing;
    json_t *outbox;
    /* The thread's own. */
    struct server server;
    json_t *vitals;
    json_int_t checkpoints, wish;
    int unanswered;
    double began;
} front;

static pthread_mutex_t outbox_lock = PTHREAD_MUTEX_INITIALIZER;

void front_tell(json_t *message) {
    pthread_mutex_lock(&outbox_lock);
    json_array_append_new(front.outbox, message);
    pthread_mutex_unlock(&outbox_lock);
    eventfd_write(front.bell, 1);
}

static void pass_on(json_t *message) {
    const char *is = field_text(message, "is"), *event = field_text(message, "event");
    if (!strcmp(is, "vitals")) {
        json_object_update(front.vitals, message);
    } else if (!strcmp(is, "answer") && field_whole(message, "ticket")) {
        front.unanswered--;
        server_answer(&front.server, field_whole(message, "ticket"),
                      json_incref(json_object_get(message, "answer")));
    } else if (*event) {
        front.checkpoints += !strcmp(event, "checkpoint");
        front.wish = strcmp(event, "wish") ? front.wish : field_whole(message, "ranks");
        server_publish(&front.server, json_incref(message));
    }
}

static void empty_outbox(void) {
    eventfd_read(front.bell, &(eventfd_t){});
    pthread_mutex_lock(&outbox_lock);
    json_t *messages = front.outbox;
    front.outbox = json_array();
    pthread_mutex_unlock(&outbox_lock);
    for (size_t i = 0; i < json_array_size(messages); i++)
        pass_on(json_array_get(messages, i));
    json_decref(messages);
}

static json_t *status(void) {
    json_t *answer = json_pack("{ss ss sb ss si sf si sI sI}", "is", "status", "job",
                               front.server.job, "supervised", false, "state",
                               json_object_get(front.vitals, "is") ? "running" : "starting", "pid",
                               getpid(), "seconds", real_seconds() - front.began, "generation", 1,
                               "checkpoints", front.checkpoints, "wish",
                               front.wish == field_whole(front.vitals, "active") ? 0 : front.wish);
    json_object_update_missing(answer, front.vitals);
    return answer;
}

static void take(json_t *request) {
    const char *is = field_text(request, "is");
    const json_int_t ticket = field_whole(request, "ticket");
    if (!strcmp(is, "status")) {
        server_answer(&front.server, ticket, status());
    } else if (!strcmp(is, "resize") || !strcmp(is, "drain")) {
        server_answer(&front.server, ticket,
                      server_refusal("job %s was not started by tern run, so its processes can't "
                                     "end or start; use tern mask",
                                     front.server.job));
    } else if (front.unanswered >= SERVER_MOST_CLIENTS) {
        server_answer(&front.server, ticket, server_refusal(SERVER_TOO_MANY));
    } else {
        front.unanswered++;
        controller_pass_request(json_deep_copy(request));
    }
    json_decref(request);
}

static int serve(void) {
    struct loop loop = {};
    while (!atomic_load(&front.closing)) {
        loop_watch(&loop, front.bell, POLLIN, nullptr);
        server_watch(&front.server, &loop);
        loop_wait(&loop);
        empty_outbox();
        for (json_t *request; (request = server_next(&front.server, &loop));)
            take(request);
    }
    loop_free(&loop);
    /* This thread takes no signals. On the program's, a client that has gone would be a SIGPIPE. */
    server_unlist(&front.server);
    empty_outbox();
    server_close(&front.server, front.status);
    return 0;
}

bool front_open(const char *job, struct text *problem) {
    struct problem why;
    if (!server_open(&front.server, job, world.processes, &why)) {
        text_add(problem, "%s", why.text);
        return false;
    }
    front.bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (front.bell < 0) {
        text_add(problem, "can't serve the job's socket: %s", strerror(errno));
        server_close(&front.server, 1);
        return false;
    }
    front.outbox = json_array();
    front.vitals = json_pack("{si si si s[]}", "step", 0, "size", world.processes, "active",
                             world.processes, "ranks");
    front.began = real_seconds();
    background_start(&front.thread, serve);
    return true;
}

void front_note_status(int status) {
    front.status = status;
}

void front_close(void) {
    if (!front.thread.work || atomic_exchange(&front.closing, true))
        return;
    eventfd_write(front.bell, 1);
    (void)background_ended(&front.thread, true);
    close(front.bell);
    json_decref(front.outbox);
    json_decref(front.vitals);
    memset(&front, 0, sizeof front);
}
