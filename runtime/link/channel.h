/* JSON lines, each with a field "is", over descriptors that never block. A line with the field
 * "payload" is followed by that many raw bytes. */
#ifndef RUNTIME_LINK_CHANNEL_H
#define RUNTIME_LINK_CHANNEL_H

#include "runtime/link/loop.h"

#include <jansson.h>

enum { PROTOCOL = 1, SHORT_MESSAGE = 16 << 10, LONG_MESSAGE = 64 << 20 };

struct buffer {
    char *bytes;
    size_t start, end, room;
};

struct channel {
    int in, out;
    size_t limit; /* of a message that is received */
    bool ready;   /* worth a channel_pump */
    bool ended;   /* nothing more will be read, though messages may still wait */
    struct buffer received, unsent;
    json_t *last;
};

/* Lasts until the channel is next read or closed. */
struct message {
    const char *is; /* empty for a line that is no message, or too long */
    json_t *json;
    const char *payload;
    size_t size;
};

struct channel channel_open(int in, int out, size_t limit);
void channel_close(struct channel *channel);

/* These take the message over, and queue what can't be written at once. */
void channel_send(struct channel *channel, json_t *message);
void channel_send_payload(struct channel *channel, json_t *message, const void *bytes, size_t size);
bool channel_flushed(const struct channel *channel);

void channel_watch(struct channel *channel, struct loop *loop);

/* Writes and reads what it can. */
void channel_pump(struct channel *channel);
bool channel_next(struct channel *channel, struct message *message);

/* A field that is missing or of another type reads as 0, false or "". */
bool message_is(const struct message *message, const char *kind);
json_int_t field_whole(const json_t *json, const char *name);
double field_real(const json_t *json, const char *name);
bool field_flag(const json_t *json, const char *name);
const char *field_text(const json_t *json, const char *name);

/* Any bytes as a JSON string: those that aren't UTF-8 make all but ASCII come out as '?'. */
json_t *json_lossy(const char *text);

#endif
