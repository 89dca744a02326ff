#include "runtime/base/heap.h"

static bool before(const struct heap_item *a, const struct heap_item *b) {
    return (a->key < b->key) | ((a->key == b->key) & (a->turn < b->turn));
}

static void lift(struct heap_item *items, size_t at, struct heap_item item) {
    for (; at && before(&item, &items[(at - 1) / 2]); at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = item;
}

void heap_push(struct heap *heap, int64_t key, void *pointer) {
    const struct heap_item item = {key, heap->turns++, pointer};
    vector_add(&heap->items, item);
    lift(heap->items.at, heap->items.count - 1, item);
}

/* The hole sinks to a leaf without comparing against the last item, which mostly belongs there. */
void *heap_pop(struct heap *heap) {
    struct heap_item *items = heap->items.at;
    void *least = items[0].pointer;
    const size_t count = --heap->items.count;
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && before(&items[child + 1], &items[child]);
        items[at] = items[child];
        at = child;
    }
    lift(items, at, items[count]);
    return least;
}
