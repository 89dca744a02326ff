/* Free lists by size for messages, objects and other small records: no malloc on the common path,
 * and no header on a block. Blocks are aligned to 16 bytes. */
#ifndef RUNTIME_BASE_POOL_H
#define RUNTIME_BASE_POOL_H

#include "runtime/base/hints.h"
#include "runtime/base/memory.h"

enum { POOL_FINE = 512, POOL_COARSE_STEP = 128, POOL_LARGEST = 8192 };
enum { POOL_CLASSES = POOL_FINE / 16 + POOL_LARGEST / POOL_COARSE_STEP + 1 };

/* The sanitizer has to see each block. */
#ifdef TERN_SANITIZE
enum { POOL_LIMIT = 1 };
#else
enum { POOL_LIMIT = POOL_LARGEST };
#endif

struct pool_block {
    struct pool_block *next;
};

extern HIDDEN struct pool_block *pool_lists[POOL_CLASSES];

NEVER_NULL void *pool_carve(size_t size);

/* Gives all memory back to the system. */
void pool_close(void);

HOT size_t pool_class(size_t size) {
    return size <= POOL_FINE ? (size + 15) / 16
                             : POOL_FINE / 16 + (size + POOL_COARSE_STEP - 1) / POOL_COARSE_STEP;
}

/* Whether a free block is at hand. */
HOT bool pool_has(size_t size) {
    return size <= POOL_LIMIT && pool_lists[pool_class(size)];
}

/* Only if it has. */
HOT void *pool_take(size_t size) {
    struct pool_block **list = &pool_lists[pool_class(size)];
    struct pool_block *block = *list;
    *list = block->next;
    __builtin_prefetch(block->next); /* a long list jumps about in memory */
    return block;
}

/* `size` is not 0. */
HOT void *pool_get(size_t size) {
    if (unlikely(size > POOL_LIMIT))
        return memory_get(size);
    return likely(pool_has(size)) ? pool_take(size) : pool_carve(size);
}

HOT void pool_put(void *memory, size_t size) {
    if (unlikely(size > POOL_LIMIT)) {
        free(memory);
        return;
    }
    struct pool_block **list = &pool_lists[pool_class(size)];
    struct pool_block *block = memory;
    block->next = *list;
    *list = block;
}

#endif
