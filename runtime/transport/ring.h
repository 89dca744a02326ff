/* A ring of messages in shared memory, with one writer and one reader.
 *
 * A message starts on a cache line, and its first byte, the lap, says that it is complete. So a
 * small message reaches its reader in one cache line, with no counter to fetch first. A message
 * never wraps: it runs on into spare room past the end, and the next one starts at 0. */
#ifndef RUNTIME_TRANSPORT_RING_H
#define RUNTIME_TRANSPORT_RING_H

#include "runtime/transport/message.h"

enum { RING_SPARE = MSG_LARGEST / CACHE_LINE * CACHE_LINE + 2 * CACHE_LINE };

struct ring {
    /* Two lines each, because processors fetch lines in pairs. */
    alignas(2 * CACHE_LINE) _Atomic uint64_t consumed;
    alignas(2 * CACHE_LINE) char bytes[];
};

/* Positions count bytes over all laps. `size` is a power of two. */
struct ring_reader {
    struct ring *ring;
    uint64_t position, size;
};

struct ring_writer {
    struct ring *ring;
    uint64_t position, size;
    uint64_t limit;   /* up to where the reader is known to have made room */
    bool *in_payload; /* for each line: its first byte could be mistaken for a lap */
};

HOT uint8_t ring_lap(uint64_t position, uint64_t size) {
    return position & size ? 2 : 1;
}

HOT uint64_t ring_after(uint64_t position, uint64_t size, size_t bytes) {
    const uint64_t next = position + round_up(bytes, CACHE_LINE);
    return (next ^ position) & size ? next & ~(size - 1) : next;
}

HOT struct msg *ring_at(struct ring *ring, uint64_t position, uint64_t size) {
    return (struct msg *)(ring->bytes + (position & (size - 1)));
}

/* Where to write a message of `bytes`, or nullptr while the ring is full. */
HOT struct msg *ring_reserve(struct ring_writer *w, size_t bytes) {
    const uint64_t end = w->position + round_up(bytes, CACHE_LINE) + CACHE_LINE;
    if (unlikely(end > w->limit)) {
        w->limit = atomic_load_explicit(&w->ring->consumed, memory_order_acquire) + w->size;
        if (end > w->limit)
            return nullptr;
    }
    return ring_at(w->ring, w->position, w->size);
}

HOT void ring_publish(struct ring_writer *w, struct msg *m, size_t bytes) {
    const uint64_t position = w->position;
    const uint64_t next = ring_after(position, w->size, bytes);
    bool *lines = &w->in_payload[(position & (w->size - 1)) / CACHE_LINE];
    lines[0] = false;
    for (size_t line = 1; line * CACHE_LINE < bytes; line++)
        lines[line] = true;
    if (unlikely(w->in_payload[(next & (w->size - 1)) / CACHE_LINE]))
        __atomic_store_n(&ring_at(w->ring, next, w->size)->lap, 0, __ATOMIC_RELAXED);
    w->position = next;
    __atomic_store_n(&m->lap, ring_lap(position, w->size), __ATOMIC_RELEASE);
    /* The reader has the next lines from the last lap. Take them back for a long message like this
     * one, all but the first, which it is watching. */
    for (size_t at = CACHE_LINE; bytes > 2 * (size_t)CACHE_LINE && at < bytes; at += CACHE_LINE)
        prefetch_to_write((const char *)ring_at(w->ring, next, w->size) + at);
}

/* The next message, or nullptr. */
HOT const struct msg *ring_peek(const struct ring_reader *r) {
    const struct msg *m = ring_at(r->ring, r->position, r->size);
    return __atomic_load_n(&m->lap, __ATOMIC_ACQUIRE) == ring_lap(r->position, r->size) ? m
                                                                                        : nullptr;
}

/* Steps past a message, which stays readable until ring_release. */
HOT void ring_skip(struct ring_reader *r, const struct msg *m) {
    const size_t bytes = msg_size(m);
    r->position = ring_after(r->position, r->size, bytes);
    /* Its other lines and the next message then arrive together, while this one is handled. */
    __builtin_prefetch((const char *)m + CACHE_LINE);
    for (size_t at = 2 * (size_t)CACHE_LINE; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)m + at);
    __builtin_prefetch(ring_at(r->ring, r->position, r->size));
}

HOT void ring_release(struct ring_reader *r) {
    atomic_store_explicit(&r->ring->consumed, r->position, memory_order_release);
}

#endif
