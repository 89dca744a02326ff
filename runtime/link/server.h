/* The job's end of its socket; see docs/protocol.md. It answers `events` and bad lines itself. */
#ifndef RUNTIME_LINK_SERVER_H
#define RUNTIME_LINK_SERVER_H

#include "runtime/link/channel.h"
#include "runtime/link/text.h"

enum { SERVER_MOST_CLIENTS = 128, MOST_RANKS = 1 << 17 };
#define SERVER_TOO_MANY "the job has too many requests waiting"

struct server {
    const char *job;
    int ranks; /* a request may be longer by a mask for these */
    int lock, listener;
    bool called;
    struct client *clients;
    json_int_t tickets;
    json_t *recent; /* events */
};

/* Claims the job's name. */
bool server_open(struct server *server, const char *job, int ranks, struct problem *problem);

/* Frees the name, while the clients still wait. */
void server_unlist(struct server *server);

/* Sends the event `end`, and refuses what is unanswered. */
void server_close(struct server *server, int status);

void server_watch(struct server *server, struct loop *loop);

/* After each wait, until it gives nullptr: a new request, with a "ticket" from 1 up for its answer.
 */
json_t *server_next(struct server *server, struct loop *loop);

/* Both take the message over. The client may have gone. */
void server_answer(struct server *server, json_int_t ticket, json_t *message);
void server_publish(struct server *server, json_t *event);

PRINTF_AT(1) json_t *server_done(const char *format, ...);
PRINTF_AT(1) json_t *server_refusal(const char *format, ...);

#endif
