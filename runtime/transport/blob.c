#include "runtime/transport/blob.h"

#include "runtime/base/memory.h"
#include "runtime/transport/arena.h"
#include "runtime/transport/host.h"

struct blob *blob_new(size_t size, bool shared) {
    struct blob *blob = shared ? arena_get(size) : nullptr;
    if (!blob) {
        blob = memory_get(sizeof *blob + size);
        blob->owner = BLOB_PRIVATE;
        atomic_init(&blob->references, 1);
    }
    return blob;
}

void blob_release(struct blob *blob) {
    if (atomic_fetch_sub_explicit(&blob->references, 1, memory_order_acq_rel) != 1)
        return;
    if (blob->owner == BLOB_PRIVATE)
        free(blob);
    else
        arena_put(blob);
}

uint64_t blob_name(const struct blob *blob) {
    return blob->owner == BLOB_PRIVATE ? (uintptr_t)blob
                                       : (uint64_t)((const char *)blob - host.memory) | 1;
}

struct blob *blob_named(uint64_t name) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return name & 1 ? (struct blob *)(host.memory + name - 1) : (struct blob *)(uintptr_t)name;
}
