/* A double-ended queue that owns its messages. A zeroed one is empty. */
#ifndef RUNTIME_TRANSPORT_QUEUE_H
#define RUNTIME_TRANSPORT_QUEUE_H

#include "runtime/transport/message.h"

struct queue {
    struct msg **ring;
    size_t room; /* a power of two */
    size_t front, back;
};

void queue_grow(struct queue *queue);
void queue_free(struct queue *queue);

/* Queues by key, for messages that wait for something. */
void queues_add(struct table *queues, struct key key, struct msg *m);
struct queue queues_take(struct table *queues, struct key key);
void queues_free(struct table *queues);

HOT size_t queue_count(const struct queue *queue) {
    return queue->back - queue->front;
}

HOT bool queue_has_room(const struct queue *queue) {
    return queue_count(queue) != queue->room;
}

HOT struct msg **queue_at(const struct queue *queue, size_t position) {
    return &queue->ring[(queue->front + position) & (queue->room - 1)];
}

HOT void queue_push_in_room(struct queue *queue, struct msg *m) {
    queue->ring[queue->back++ & (queue->room - 1)] = m;
}

HOT void queue_push(struct queue *queue, struct msg *m) {
    if (unlikely(!queue_has_room(queue)))
        queue_grow(queue);
    queue_push_in_room(queue, m);
}

HOT void queue_push_front(struct queue *queue, struct msg *m) {
    if (unlikely(!queue_has_room(queue)))
        queue_grow(queue);
    queue->ring[--queue->front & (queue->room - 1)] = m;
}

/* Both take from a queue that is not empty. */
HOT struct msg *queue_pop(struct queue *queue) {
    return queue->ring[queue->front++ & (queue->room - 1)];
}

HOT struct msg *queue_pop_newest(struct queue *queue) {
    return queue->ring[--queue->back & (queue->room - 1)];
}

#endif
