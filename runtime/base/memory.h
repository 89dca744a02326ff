/* Allocation that ends the job when memory runs out, and growing arrays. */
#ifndef RUNTIME_BASE_MEMORY_H
#define RUNTIME_BASE_MEMORY_H

#include <stdlib.h>

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *memory_get(size_t size);
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *memory, size_t size);

/* Zeroed pages, which cost nothing until they are touched. Free them with munmap. */
NEVER_NULL void *memory_pages(size_t size);

/* Gets the pages of a large block in one call, which is quicker than a fault for each. */
void memory_fault_in(void *memory, size_t size);

/* memcpy, for blocks of any size that another core may have had last. */
void memory_copy(void *to, const void *from, size_t size);

NEVER_NULL void *vector_grow(void *items, size_t *room, size_t item_size);

#define VECTOR(type)        \
    struct {                \
        type *at;           \
        size_t count, room; \
    } /* NOLINT(bugprone-macro-parentheses) */

#define vector_add(v, ...)                                               \
    do {                                                                 \
        if ((v)->count == (v)->room)                                     \
            (v)->at = vector_grow((v)->at, &(v)->room, sizeof *(v)->at); \
        (v)->at[(v)->count++] = (__VA_ARGS__);                           \
    } while (0)

#define vector_free(v) (free((v)->at), (v)->at = nullptr, (v)->count = (v)->room = 0)

#endif
