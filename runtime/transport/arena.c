#include "runtime/transport/arena.h"

#include "runtime/transport/host.h"

#include <string.h>

enum { STEP_BITS = 2, CLASSES = 64 << STEP_BITS, CLAIM = 256 << 10 };

static struct {
    uint64_t free[CLASSES]; /* offsets in the host's memory */
    size_t used, claimed;   /* bytes from the arena's start */
    size_t out;             /* blobs that have not come back */
} arena;

static struct blob *blob_at(uint64_t offset) {
    return (struct blob *)(host.memory + offset);
}

static void keep(struct blob *blob) {
    blob->next = arena.free[blob->class];
    arena.free[blob->class] = (uint64_t)((char *)blob - host.memory);
    arena.out--;
}

static void collect_returns(void) {
    _Atomic uint64_t *returned = &host.seats[host.seat].returned;
    for (uint64_t at = atomic_exchange_explicit(returned, 0, memory_order_acquire); at;) {
        struct blob *blob = blob_at(at);
        at = blob->next;
        keep(blob);
    }
}

/* Pages are claimed before use: touching one that the system can't supply would be a SIGBUS. */
static uint64_t carve(size_t size) {
    if (!arena.out && arena.used + size > arena.claimed) {
        memset(arena.free, 0, sizeof arena.free);
        arena.used = 0;
    }
    const size_t end = arena.used + size;
    if (end > host.arena_size)
        return 0;
    if (end > arena.claimed) {
        const size_t claim = MIN_OF(round_up(end, CLAIM), host.arena_size);
        if (!host_claim(host.arena + arena.claimed, claim - arena.claimed))
            return 0;
        arena.claimed = claim;
    }
    arena.used = end;
    return host.arena + end - size;
}

struct blob *arena_get(size_t size) {
    if (size >= host.arena_size)
        return nullptr;
    /* Four classes to each doubling. */
    size = MAX_OF(size, 1024) - 1;
    const unsigned shift = 63U - (unsigned)__builtin_clzll(size) - STEP_BITS;
    const uint32_t class = (shift << STEP_BITS) + (uint32_t)(size >> shift);
    /* A large blob that has just come back is likelier to be in a cache than one that lay free. */
    if (!arena.free[class] || size >= CLAIM)
        collect_returns();
    uint64_t offset = arena.free[class];
    if (offset)
        arena.free[class] = blob_at(offset)->next;
    else
        offset = carve(sizeof(struct blob) + (((size >> shift) + 1) << shift));
    if (!offset)
        return nullptr;
    struct blob *blob = blob_at(offset);
    atomic_store_explicit(&blob->references, 1, memory_order_relaxed);
    blob->owner = host.seat;
    blob->class = class;
    arena.out++;
    return blob;
}

void arena_put(struct blob *blob) {
    if (blob->owner == host.seat) {
        keep(blob);
        return;
    }
    _Atomic uint64_t *returned = &host.seats[blob->owner].returned;
    const uint64_t offset = (uint64_t)((char *)blob - host.memory);
    uint64_t next = 0;
    do
        blob->next = next;
    while (!atomic_compare_exchange_weak_explicit(returned, &next, offset, memory_order_release,
                                                  memory_order_relaxed));
}

void arena_close(void) {
    memset(&arena, 0, sizeof arena);
}
