#include "runtime/transport/transport.h"

#include "runtime/transport/arena.h"
#include "runtime/transport/world.h"

#include <sys/mman.h>

enum {
    RING_FRAGMENT = MSG_LARGEST - sizeof(struct msg),
    BATCH_FRAGMENT = BATCH_BYTES / 2 - 2 * sizeof(struct msg),
    MOST_A_POLL = 256
};

struct transport transport;

static size_t peers_size(void) {
    return (size_t)world.processes * sizeof(struct peer *);
}

void transport_open(bool share_memory, bool crowded, uint64_t first_count) {
    host_open(share_memory, crowded);
    transport = (struct transport){
        .peers = memory_pages(peers_size()),
        .uses_mpi = world.ranks > 1 + (int)host.rings,
        .sent = first_count,
        .received = first_count,
    };
    msg_copied_bytes = 0;
}

bool transport_close(void) {
    if (batch_close(false, UINT64_MAX) != BATCH_CLOSED)
        return false;
    TABLE_EACH (row, &transport.by_process) {
        struct peer *peer = row->value.pointer;
        queue_free(&peer->overflow);
        if (peer->incoming)
            msg_free(peer->incoming);
        free(peer->out.in_payload);
        free(peer);
    }
    table_free(&transport.by_process);
    vector_free(&transport.congested);
    munmap((void *)transport.peers, peers_size());
    arena_close();
    host_close();
    return true;
}

static void ask_for_ring(struct peer *peer, int seat) {
    peer->seat = &host.seats[seat];
    const uint32_t index = atomic_fetch_add(&peer->seat->writers, 1);
    if (index >= host.rings)
        return;
    atomic_store(&peer->seat->writer[index], world.process);
    peer->out = (struct ring_writer){
        .ring = host_ring(seat, index),
        .size = host.ring_size,
        .in_payload = memory_zeroed((host.ring_size + RING_SPARE) / CACHE_LINE, sizeof(bool)),
    };
}

static struct peer *peer_of_process(int process) {
    const struct key key = {{(uint64_t)process}};
    struct peer *peer = table_get(&transport.by_process, key).pointer;
    if (peer)
        return peer;
    peer = memory_zeroed(1, sizeof *peer);
    table_point(&transport.by_process, key, peer);
    peer->line.rank = process;
    const int seat = host.memory ? world_seat_of(process) : -1;
    if (seat >= 0)
        ask_for_ring(peer, seat);
    return peer;
}

static COLD struct peer *list_peer(int rank) {
    struct peer *peer = transport.peers[rank] = peer_of_process(world_process_of(rank));
    peer->rank = rank;
    return peer;
}

static struct peer *peer_of(int rank) {
    return transport.peers[rank] ? transport.peers[rank] : list_peer(rank);
}

/* What the masked processes have sent and received is out of the sums, so all start level. */
void transport_regroup(void) {
    TABLE_EACH (row, &transport.by_process) {
        transport.peers[((const struct peer *)row->value.pointer)->rank] = nullptr;
    }
    transport.received = transport.sent;
}

bool transport_shares_with(int rank) {
    return rank != world.rank && peer_of(rank)->out.ring;
}

bool transport_congested(int rank) {
    return transport.peers[rank] && queue_count(&transport.peers[rank]->overflow);
}

/* Sending. Each of these returns false if the path is full. */

static bool put(struct peer *peer, struct msg head, struct meta meta, struct payload payload) {
    const size_t bytes = msg_measure(meta.size, payload.size);
    struct msg *m =
        peer->out.ring ? ring_reserve(&peer->out, bytes) : batch_append(&peer->line, bytes);
    if (m)
        transport_fill(peer, m, head, meta, payload);
    return m;
}

static bool put_fragments(struct peer *peer, struct msg head, struct meta meta,
                          struct payload payload) {
    if (!peer->streaming) {
        const uint64_t size = payload.size;
        head.flags |= MSG_STREAMED;
        if (!put(peer, head, meta, PAYLOAD_OF(&size)))
            return false;
        peer->streaming = true;
        peer->streamed = 0;
        msg_copied_bytes += size;
    }
    const size_t most = peer->out.ring ? RING_FRAGMENT : BATCH_FRAGMENT;
    while (peer->streamed < payload.size) {
        /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a large payload has bytes */
        const struct payload piece = {(const char *)payload.bytes + peer->streamed,
                                      MIN_OF(payload.size - peer->streamed, most), nullptr};
        if (!put(peer, (struct msg){.kind = MSG_FRAGMENT}, NO_META, piece))
            return false;
        peer->streamed += piece.size;
    }
    peer->streaming = false;
    return true;
}

/* A reference to the payload in shared memory, or nullptr if there is no room there. */
static struct blob *shared_blob(struct payload payload) {
    if (blob_is_shared(payload.blob))
        return blob_retain(payload.blob);
    struct blob *blob = arena_get(payload.size);
    if (blob) {
        memory_copy(blob_bytes(blob), payload.bytes, payload.size);
        msg_copied_bytes += payload.size;
    }
    return blob;
}

static bool put_any(struct peer *peer, struct msg head, struct meta meta, struct payload payload) {
    if (payload.size <= MSG_INLINE)
        return put(peer, head, meta, payload);
    if (peer->out.ring && !peer->streaming) {
        if (!ring_reserve(&peer->out, msg_measure(meta.size, sizeof(struct blob_link))))
            return false;
        const struct blob *blob = shared_blob(payload);
        if (blob) {
            const struct blob_link link = {blob_name(blob), payload.size};
            head.flags |= MSG_BLOB;
            return put(peer, head, meta, PAYLOAD_OF(&link));
        }
    }
    return put_fragments(peer, head, meta, payload);
}

HOT void put_or_queue(struct peer *peer, const struct msg *head, struct meta meta,
                      const struct payload *payload) {
    if (!queue_count(&peer->overflow)) {
        if (put_any(peer, *head, meta, *payload))
            return;
        vector_add(&transport.congested, peer);
    }
    queue_push(&peer->overflow, msg_new(*head, meta, *payload));
}

void transport_send_slowly(int rank, const struct msg *head, struct meta meta,
                           const struct payload *payload) {
    put_or_queue(peer_of(rank), head, meta, payload);
}

void transport_send_to_process(int process, struct msg head, struct meta meta,
                               struct payload payload) {
    put_or_queue(peer_of_process(process), &head, meta, &payload);
}

static bool relieve(struct peer *peer) {
    const size_t waiting = queue_count(&peer->overflow);
    const size_t streamed = peer->streamed;
    while (queue_count(&peer->overflow)) {
        const struct msg *m = *queue_at(&peer->overflow, 0);
        if (!put_any(peer, msg_head(m), msg_whole_meta(m), msg_payload(m)))
            break;
        msg_free(queue_pop(&peer->overflow));
    }
    return waiting != queue_count(&peer->overflow) || streamed != peer->streamed;
}

static bool relieve_all(void) {
    bool moved = false;
    for (size_t i = transport.congested.count; i--;) {
        struct peer *peer = transport.congested.at[i];
        moved |= relieve(peer);
        if (!queue_count(&peer->overflow))
            transport.congested.at[i] = transport.congested.at[--transport.congested.count];
    }
    return moved;
}

/* Receiving. */

HOT void deliver(const struct msg *m) {
    transport.received += m->kind < MSG_FIRST_CONTROL;
    scheduler_receive(m);
}

static void reassemble(const struct msg *m, int source) {
    struct peer *peer = peer_of_process(source);
    if (m->flags & MSG_STREAMED) {
        const uint64_t size = *(const uint64_t *)msg_inline(m);
        peer->incoming =
            msg_new_linked(msg_head(m), msg_whole_meta(m), blob_new(size, false), size);
        peer->filled = 0;
        return;
    }
    struct msg *whole = peer->incoming;
    const struct payload payload = msg_payload(whole);
    memory_copy((char *)payload.bytes + peer->filled, msg_inline(m), m->size);
    peer->filled += m->size;
    if (peer->filled == payload.size) {
        peer->incoming = nullptr;
        deliver(whole);
        msg_free(whole);
    }
}

HOT bool in_pieces(const struct msg *m) {
    return m->kind == MSG_FRAGMENT || m->flags & MSG_STREAMED;
}

static void receive_batched(const struct msg *m, int source) {
    if (unlikely(in_pieces(m)))
        reassemble(m, source);
    else
        deliver(m);
}

HOT bool read_ring(struct inlet *inlet) {
    int count = 0;
    for (const struct msg *m; count < MOST_A_POLL && (m = ring_peek(&inlet->in)); count++) {
        ring_skip(&inlet->in, m);
        if (unlikely(in_pieces(m)))
            reassemble(m, atomic_load(&host.seats[host.seat].writer[inlet->index]));
        else
            deliver(m);
        if (unlikely(m->flags & MSG_BLOB))
            blob_release(msg_payload(m).blob);
        ring_release(&inlet->in);
    }
    return count > 0;
}

HOT void find_new_inlets(void) {
    if (transport.inlet_count == host.rings)
        return;
    const uint32_t writers =
        atomic_load_explicit(&host.seats[host.seat].writers, memory_order_acquire);
    while (transport.inlet_count < MIN_OF(writers, host.rings)) {
        const uint32_t index = transport.inlet_count++;
        transport.inlets[index] =
            (struct inlet){{host_ring(host.seat, index), 0, host.ring_size}, index};
    }
}

bool transport_has_mail(void) {
    find_new_inlets();
    for (uint32_t i = 0; i < transport.inlet_count; i++)
        if (ring_peek(&transport.inlets[i].in))
            return true;
    return false;
}

bool transport_poll_rings(void) {
    bool moved = unlikely(transport.congested.count) && relieve_all();
    find_new_inlets();
    for (uint32_t i = 0; i < transport.inlet_count; i++)
        moved |= read_ring(&transport.inlets[i]);
    return moved;
}

bool transport_poll_mpi(void) {
    batch_flush();
    return batch_poll(receive_batched);
}
