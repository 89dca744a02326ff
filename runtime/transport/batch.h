/* The path through MPI: messages for one rank share a batch, which leaves as one MPI message. */
#ifndef RUNTIME_TRANSPORT_BATCH_H
#define RUNTIME_TRANSPORT_BATCH_H

#include "runtime/transport/message.h"

/* Below the size at which MPIs over TCP ask the receiver first. */
enum { BATCH_BYTES = 60 << 10 };

struct batch {
    struct batch *next;
    struct batch_line *line;
    size_t used;
    alignas(16) char bytes[BATCH_BYTES];
};

/* The batches on their way to one rank. */
struct batch_line {
    struct batch *open;
    int rank;
    int flying;
};

struct batch_counts {
    size_t open, flying;
    bool calling; /* MPI, perhaps from inside a handler */
};

extern HIDDEN struct batch_counts batches;

/* Room in the open batch, if it has any, for a message of `bytes`. It must be filled at once. */
HOT struct msg *batch_extend(const struct batch_line *line, size_t bytes) {
    struct batch *batch = line->open;
    if (!batch || batch->used + bytes > BATCH_BYTES)
        return nullptr;
    batch->used += bytes;
    return (struct msg *)(batch->bytes + batch->used - bytes);
}

/* The same, in a new batch if need be; nullptr while too much is in flight. */
struct msg *batch_append(struct batch_line *line, size_t bytes);

/* Sends every open batch. */
void batch_flush(void);

/* Passes the messages of the batches that have come to `receive`. Returns whether any had. */
bool batch_poll(void (*receive)(const struct msg *m, int source));

enum batch_ending { BATCH_CLOSED, BATCH_CLOSED_FAILING, BATCH_GAVE_UP };

/* Collective. Discards what is still in flight, and says whether any rank is failing. */
enum batch_ending batch_close(bool failing, uint64_t deadline);

#endif
