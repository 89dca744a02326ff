#include "runtime/link/server.h"

#include "runtime/link/home.h"
#include "runtime/link/socket.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { RECENT_EVENTS = 64, MOST_UNREAD = 1 << 20 };

/* For a client to send its request, and again to take its answer. */
static constexpr double CLIENT_SECONDS = 5;

struct client {
    struct client *next;
    struct channel channel;
    enum { ASKING, WAITING, LISTENING, ANSWERED } state;
    json_int_t ticket;
    double since; /* NAN until the loop has seen the state */
    bool stirred;
};

static json_t *verdict(bool done, char *text) {
    json_t *answer = json_pack("{ss so}", "is", done ? "done" : "refused", done ? "text" : "why",
                               json_lossy(text));
    free(text);
    return answer;
}

json_t *server_done(const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *text = formatted_list(format, list);
    va_end(list);
    return verdict(true, text);
}

json_t *server_refusal(const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *text = formatted_list(format, list);
    va_end(list);
    return verdict(false, text);
}

bool server_open(struct server *server, const char *job, int ranks, struct problem *problem) {
    *server = (struct server){.job = job, .ranks = ranks, .listener = -1};
    server->lock = home_claim(job, true, problem);
    if (server->lock < 0 && errno == EWOULDBLOCK)
        problem_set(problem, "a job named %s is already running; give this one another name", job);
    if (server->lock < 0)
        return false;
    char *folder = home_path(job);
    server->listener = socket_listen(folder, CONTROL_SOCKET);
    if (server->listener < 0) {
        problem_set(problem, "cannot make a socket in %s: %s", folder, strerror(errno));
        server_unlist(server);
    } else {
        server->recent = json_array();
    }
    free(folder);
    return server->listener >= 0;
}

void server_unlist(struct server *server) {
    if (server->lock >= 0)
        home_release(server->job, server->lock);
    if (server->listener >= 0)
        close(server->listener);
    server->lock = server->listener = -1;
}

static void answer(struct client *client, json_t *message) {
    channel_send(&client->channel, message);
    client->state = ANSWERED;
    client->since = NAN;
}

void server_answer(struct server *server, json_int_t ticket, json_t *message) {
    for (struct client *client = server->clients; client; client = client->next)
        if (client->state == WAITING && client->ticket == ticket)
            answer(client, json_incref(message));
    json_decref(message);
}

void server_publish(struct server *server, json_t *event) {
    for (struct client *client = server->clients; client; client = client->next)
        if (client->state == LISTENING)
            channel_send(&client->channel, json_incref(event));
    if (json_array_size(server->recent) == RECENT_EVENTS)
        json_array_remove(server->recent, 0);
    json_array_append_new(server->recent, event);
}

static void forget(struct client **link) {
    struct client *client = *link;
    *link = client->next;
    channel_close(&client->channel);
    free(client);
}

void server_close(struct server *server, int status) {
    server_unlist(server);
    const json_t *last = json_array_get(server->recent, json_array_size(server->recent) - 1);
    server_publish(server, json_pack("{ss ss sf sf ss si}", "is", "event", "event", "end", "time",
                                     field_real(last, "time"), "seconds", 0.0, "reason",
                                     "the job has ended", "status", status));
    while (server->clients) {
        if (server->clients->state < LISTENING)
            answer(server->clients, server_refusal("the job ended first"));
        forget(&server->clients);
    }
    json_decref(server->recent);
    server->recent = nullptr;
}

/* Where there are too many, the oldest that has asked for nothing makes room. */
static void admit(struct server *server, int socket) {
    struct client **end = &server->clients, **idle = nullptr;
    size_t count = 0;
    for (; *end; end = &(*end)->next, count++)
        if (!idle && (*end)->state == ASKING)
            idle = end;
    struct client *client = must(malloc(sizeof *client));
    *client = (struct client){
        .channel = channel_open(socket, socket, SHORT_MESSAGE + (size_t)server->ranks),
        .since = NAN};
    *end = client;
    if (count >= SERVER_MOST_CLIENTS && !idle)
        answer(client, server_refusal(SERVER_TOO_MANY));
    if (count >= SERVER_MOST_CLIENTS)
        forget(idle ? idle : end);
}

void server_watch(struct server *server, struct loop *loop) {
    loop_watch(loop, server->listener, POLLIN, &server->called);
    for (struct client *client = server->clients; client; client = client->next) {
        const bool flushed = channel_flushed(&client->channel);
        if (client->state == ANSWERED && flushed)
            loop_hurry(loop);
        else if (client->state == ASKING)
            channel_watch(&client->channel, loop);
        else /* only a hang-up matters, or room for the answer */
            loop_watch(loop, client->channel.out, flushed ? 0 : POLLOUT,
                       flushed ? &client->stirred : nullptr);
    }
}

/* Returns the request, unless that has been dealt with. */
static json_t *take(struct server *server, struct client *client, const struct message *request) {
    if (!*request->is) {
        answer(client, server_refusal("a request is one line of JSON, of at most 16 KiB"));
    } else if (field_whole(request->json, "protocol") != PROTOCOL) {
        answer(client, server_refusal("the job speaks version 1 of the protocol"));
    } else if (message_is(request, "events")) {
        client->state = LISTENING;
        for (size_t i = 0; i < json_array_size(server->recent); i++)
            channel_send(&client->channel, json_incref(json_array_get(server->recent, i)));
    } else {
        client->state = WAITING;
        client->ticket = ++server->tickets;
        json_object_set_new(request->json, "ticket", json_integer(client->ticket));
        return json_incref(request->json);
    }
    return nullptr;
}

static bool is_of_use(struct client *client, struct loop *loop) {
    const struct buffer *unsent = &client->channel.unsent;
    if (client->state == WAITING || client->state == LISTENING)
        return !client->stirred && unsent->end - unsent->start <= MOST_UNREAD;
    if (client->state == ASKING ? client->channel.ended : channel_flushed(&client->channel))
        return false;
    client->since = isnan(client->since) ? loop->now : client->since;
    return !loop_due(loop, client->since + CLIENT_SECONDS);
}

json_t *server_next(struct server *server, struct loop *loop) {
    const int socket = server->called ? socket_accept(server->listener, nullptr) : -1;
    server->called = false;
    if (socket >= 0)
        admit(server, socket);
    for (struct client **link = &server->clients; *link;) {
        struct client *client = *link;
        struct message message;
        channel_pump(&client->channel);
        json_t *request = client->state == ASKING && channel_next(&client->channel, &message)
                              ? take(server, client, &message)
                              : nullptr;
        client->channel.ready = false;
        if (request)
            return request;
        if (is_of_use(client, loop))
            link = &client->next;
        else
            forget(link);
    }
    return nullptr;
}
