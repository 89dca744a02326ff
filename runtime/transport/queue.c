#include "runtime/transport/queue.h"

void queue_grow(struct queue *queue) {
    const size_t count = queue_count(queue);
    const size_t room = count ? 2 * count : 4;
    struct msg **ring = memory_get(room * sizeof(struct msg *));
    for (size_t i = 0; i < count; i++)
        ring[i] = *queue_at(queue, i);
    free((void *)queue->ring);
    *queue = (struct queue){ring, room, 0, count};
}

void queue_free(struct queue *queue) {
    while (queue_count(queue))
        msg_free(queue_pop(queue));
    free((void *)queue->ring);
    *queue = (struct queue){};
}

void queues_add(struct table *queues, struct key key, struct msg *m) {
    struct queue *queue = table_get(queues, key).pointer;
    if (!queue) {
        queue = memory_zeroed(1, sizeof *queue);
        table_point(queues, key, queue);
    }
    queue_push(queue, m);
}

struct queue queues_take(struct table *queues, struct key key) {
    struct queue *queue = table_get(queues, key).pointer;
    if (!queue)
        return (struct queue){};
    const struct queue taken = *queue;
    free(queue);
    table_remove(queues, key);
    return taken;
}

void queues_free(struct table *queues) {
    TABLE_EACH (row, queues) {
        queue_free(row->value.pointer);
        free(row->value.pointer);
    }
    table_free(queues);
}
