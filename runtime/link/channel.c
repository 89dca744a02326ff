#include "runtime/link/channel.h"

#include "runtime/link/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { READ_SIZE = 16 << 10, READS_AT_ONCE = 16 };

static size_t length_of(const struct buffer *buffer) {
    return buffer->end - buffer->start;
}

static char *make_room(struct buffer *buffer, size_t size) {
    if (buffer->start && buffer->end + size > buffer->room) {
        memmove(buffer->bytes, buffer->bytes + buffer->start, length_of(buffer));
        buffer->end -= buffer->start;
        buffer->start = 0;
    }
    if (!buffer->bytes || buffer->end + size > buffer->room) {
        buffer->room = 2 * (buffer->end + size) + 1;
        buffer->bytes = must(realloc(buffer->bytes, buffer->room));
    }
    return buffer->bytes + buffer->end;
}

static int append(const char *bytes, size_t size, void *argument) {
    struct buffer *buffer = argument;
    memcpy(make_room(buffer, size), bytes, size);
    buffer->end += size;
    return 0;
}

struct channel channel_open(int in, int out, size_t limit) {
    fcntl(in, F_SETFL, O_NONBLOCK);
    fcntl(out, F_SETFL, O_NONBLOCK);
    return (struct channel){.in = in, .out = out, .limit = limit, .ready = true};
}

void channel_close(struct channel *channel) {
    if (channel->in >= 0)
        close(channel->in);
    if (channel->out != channel->in)
        close(channel->out);
    free(channel->received.bytes);
    free(channel->unsent.bytes);
    json_decref(channel->last);
    *channel = (struct channel){.in = -1, .out = -1, .ended = true};
}

/* A peer that has gone shows as the end of the input, after its last words. */
static void flush(struct channel *channel) {
    struct buffer *unsent = &channel->unsent;
    if (!length_of(unsent))
        return;
    const ssize_t written = write(channel->out, unsent->bytes + unsent->start, length_of(unsent));
    if (written >= 0)
        unsent->start += (size_t)written;
    else if (errno != EAGAIN && errno != EINTR)
        unsent->start = unsent->end;
}

void channel_send_payload(struct channel *channel, json_t *message, const void *bytes,
                          size_t size) {
    if (size)
        json_object_set_new(message, "payload", json_integer((json_int_t)size));
    if (channel->out >= 0) {
        json_dump_callback(message, append, &channel->unsent, JSON_COMPACT);
        append("\n", 1, &channel->unsent);
        if (size)
            append(bytes, size, &channel->unsent);
        flush(channel);
    }
    json_decref(message);
}

void channel_send(struct channel *channel, json_t *message) {
    channel_send_payload(channel, message, nullptr, 0);
}

bool channel_flushed(const struct channel *channel) {
    return !length_of(&channel->unsent);
}

void channel_watch(struct channel *channel, struct loop *loop) {
    if (!channel->ended)
        loop_watch(loop, channel->in, POLLIN, &channel->ready);
    if (!channel_flushed(channel))
        loop_watch(loop, channel->out, POLLOUT, nullptr);
}

void channel_pump(struct channel *channel) {
    flush(channel);
    for (int i = 0; i < READS_AT_ONCE && channel->ready && !channel->ended; i++) {
        const ssize_t got = read(channel->in, make_room(&channel->received, READ_SIZE), READ_SIZE);
        channel->ready = got > 0;
        channel->ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
        channel->received.end += got > 0 ? (size_t)got : 0;
    }
}

static bool give_up(struct channel *channel) {
    channel->ended = true;
    channel->received.start = channel->received.end;
    return true;
}

bool channel_next(struct channel *channel, struct message *message) {
    struct buffer *received = &channel->received;
    const size_t length = length_of(received);
    *message = (struct message){.is = ""};
    if (!length)
        return false;
    const char *line = received->bytes + received->start;
    const char *end = memchr(line, '\n', length);
    const size_t line_size = end ? (size_t)(end - line) + 1 : length;
    if (line_size > channel->limit)
        return give_up(channel);
    if (!end)
        return false;
    json_decref(channel->last);
    channel->last = json_loadb(line, line_size, 0, nullptr);
    const size_t size = (size_t)field_whole(channel->last, "payload");
    if (size > channel->limit)
        return give_up(channel);
    if (line_size + size > length)
        return false;
    received->start += line_size + size;
    *message = (struct message){field_text(channel->last, "is"), channel->last, end + 1, size};
    return true;
}

bool message_is(const struct message *message, const char *kind) {
    return !strcmp(message->is, kind);
}

json_int_t field_whole(const json_t *json, const char *name) {
    return json_integer_value(json_object_get(json, name));
}

double field_real(const json_t *json, const char *name) {
    return json_number_value(json_object_get(json, name));
}

bool field_flag(const json_t *json, const char *name) {
    const json_t *value = json_object_get(json, name);
    return json_is_true(value);
}

const char *field_text(const json_t *json, const char *name) {
    const char *text = json_string_value(json_object_get(json, name));
    return text ? text : "";
}

json_t *json_lossy(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = must(strdup(text));
    for (char *at = ascii; *at; at++)
        if (*at & 0x80)
            *at = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}
