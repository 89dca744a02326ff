/* The memory that the ranks of one host share: a seat, some rings and an arena for each.
 *
 * A rank has a fixed number of incoming rings, which go to the first ranks that write to it. Any
 * others use MPI. So memory and polling grow with the host's ranks, not with their pairs. */
#ifndef RUNTIME_TRANSPORT_HOST_H
#define RUNTIME_TRANSPORT_HOST_H

#include "runtime/transport/ring.h"

enum { HOST_MOST_RINGS = 32 };

struct seat {
    alignas(2 * CACHE_LINE) _Atomic uint32_t asleep;
    _Atomic uint32_t writers; /* ranks that have asked for one of its rings */
    _Atomic int32_t writer[HOST_MOST_RINGS];
    alignas(2 * CACHE_LINE) _Atomic uint64_t returned; /* blobs that others have freed */
};

struct host {
    char *memory; /* nullptr if nothing is shared */
    struct seat *seats;
    int seat;
    uint32_t rings; /* of each seat */
    size_t ring_size, arena, arena_size;
    bool crowded; /* has more ranks than processors */
};

extern HIDDEN struct host host;

/* Collective. */
void host_open(bool share, bool crowded);
void host_close(void);

/* Ring number `index` of a seat. */
struct ring *host_ring(int seat, uint32_t index);

/* Makes sure that a range of the memory has pages behind it. */
bool host_claim(size_t offset, size_t size);

/* Sleeps until woken, or for `ticks`, unless `has_mail` says there is something to read. */
void host_sleep(uint64_t ticks, bool (*has_mail)(void));
void host_rouse(struct seat *seat);

/* Call after writing to a seat's ring. A fence would stall each send, so only a crowded host pays
 * for one. Elsewhere the sleeper waits for stores on their way, and its sleep has a limit. */
HOT void host_wake(struct seat *seat) {
    if (host.crowded)
        atomic_thread_fence(memory_order_seq_cst);
    if (unlikely(atomic_load_explicit(&seat->asleep, memory_order_relaxed)))
        host_rouse(seat);
}

#endif
