/* Large payloads, counted by reference, in this process or in the host's shared memory. */
#ifndef RUNTIME_TRANSPORT_BLOB_H
#define RUNTIME_TRANSPORT_BLOB_H

#include "runtime/base/hints.h"

#include <stdatomic.h>
#include <stdint.h>

enum { BLOB_PRIVATE = -1 };

/* Its bytes follow it, from the next cache line on. */
struct blob {
    _Atomic uint64_t references;
    uint64_t next;  /* while it is free: the offset of the next one */
    int32_t owner;  /* the seat whose arena it lies in, or BLOB_PRIVATE */
    uint32_t class; /* of size, in that arena */
    char unused[CACHE_LINE - 24];
};

/* In shared memory if that is wanted and has room. The caller holds one reference. */
struct blob *blob_new(size_t size, bool shared);
void blob_release(struct blob *blob);

/* A word that names the blob: for a shared one, in every process of the host. */
uint64_t blob_name(const struct blob *blob);
struct blob *blob_named(uint64_t name);

static inline struct blob *blob_retain(struct blob *blob) {
    atomic_fetch_add_explicit(&blob->references, 1, memory_order_relaxed);
    return blob;
}

static inline bool blob_is_shared(const struct blob *blob) {
    return blob && blob->owner != BLOB_PRIVATE;
}

static inline char *blob_bytes(struct blob *blob) {
    return (char *)(blob + 1);
}

#endif
