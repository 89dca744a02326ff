/* A priority queue: the least key first, and equal keys in the order they came. */
#ifndef RUNTIME_BASE_HEAP_H
#define RUNTIME_BASE_HEAP_H

#include "runtime/base/memory.h"

#include <stdint.h>

struct heap_item {
    int64_t key;
    uint64_t turn;
    void *pointer;
};

struct heap {
    VECTOR(struct heap_item) items; /* the first is the least */
    uint64_t turns;
};

void heap_push(struct heap *heap, int64_t key, void *pointer);

/* The heap is not empty. */
void *heap_pop(struct heap *heap);

#endif
