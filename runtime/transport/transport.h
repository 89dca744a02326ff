/* Messages between ranks, through a ring or through MPI. Between two ranks they keep their order.
 * A send never waits: what doesn't fit queues here, and leaves during later polls. */
#ifndef RUNTIME_TRANSPORT_TRANSPORT_H
#define RUNTIME_TRANSPORT_TRANSPORT_H

#include "runtime/transport/batch.h"
#include "runtime/transport/host.h"
#include "runtime/transport/queue.h"

struct peer {
    struct ring_writer out; /* without a ring, MPI is the path */
    struct seat *seat;      /* if it shares memory with this rank */
    struct queue overflow;
    struct batch_line line;
    bool streaming;  /* a large payload is on its way there in fragments... */
    size_t streamed; /* ...and has come this far */
    struct msg *incoming;
    size_t filled;
    int rank; /* under which it was last listed in `peers` */
};

struct inlet {
    struct ring_reader in;
    uint32_t index;
};

struct transport {
    struct peer **peers; /* by rank; nullptr until used, and only the pages in use take memory */
    struct inlet inlets[HOST_MOST_RINGS];
    uint32_t inlet_count;
    bool uses_mpi;
    VECTOR(struct peer *) congested;
    uint64_t sent, received; /* work and system messages */
    struct table by_process;
};

extern HIDDEN struct transport transport;

/* The transport's one call upwards. The message is on loan. */
void scheduler_receive(const struct msg *m);

/* Both are collective. Closing returns false if another rank has failed meanwhile. */
void transport_open(bool share_memory, bool crowded, uint64_t first_count);
bool transport_close(void);

void transport_send_slowly(int rank, const struct msg *head, struct meta meta,
                           const struct payload *payload);

/* For the kinds that don't depend on who is masked. `process` is another one. */
void transport_send_to_process(int process, struct msg head, struct meta meta,
                               struct payload payload);

/* After world_regroup, with nothing on its way. */
void transport_regroup(void);

/* Delivers what has come, and sends what was held back. Returns whether anything moved. */
bool transport_poll_rings(void);
bool transport_poll_mpi(void);

/* Whether a ring has something to read. */
bool transport_has_mail(void);

/* Whether a rank can read this one's shared blobs. */
bool transport_shares_with(int rank);

/* Whether messages for a rank are queueing here. */
bool transport_congested(int rank);

/* Whether sending needs further polls to finish. */
static inline bool transport_busy(void) {
    return transport.congested.count || batches.open || batches.flying;
}

/* Writes a message into room that a peer's ring or batch has given. */
HOT void transport_fill(struct peer *peer, struct msg *m, struct msg head, struct meta meta,
                        struct payload payload) {
    const bool in_ring = peer->out.ring;
    msg_write(m, head, meta, payload);
    if (likely(in_ring)) {
        ring_publish(&peer->out, m, msg_measure(meta.size, payload.size));
        host_wake(peer->seat);
    }
}

HOT void transport_send(int rank, struct msg head, struct meta meta, struct payload payload) {
    transport.sent += head.kind < MSG_FIRST_CONTROL;
    struct peer *peer = transport.peers[rank];
    if (likely(peer && payload.size <= MSG_INLINE && !queue_count(&peer->overflow))) {
        const size_t bytes = msg_measure(meta.size, payload.size);
        struct msg *m = likely(peer->out.ring) ? ring_reserve(&peer->out, bytes)
                                               : batch_extend(&peer->line, bytes);
        if (likely(m)) {
            transport_fill(peer, m, head, meta, payload);
            return;
        }
    }
    /* Copies, so that the fast path's values can stay in registers. */
    struct msg slow_head;
    msg_write(&slow_head, head, NO_META, NO_PAYLOAD);
    const struct payload slow_payload = payload;
    transport_send_slowly(rank, &slow_head, meta, &slow_payload);
}

#endif
