/* Sending the runtime's messages: to any rank, this one included, and along the tree of ranks. */
#ifndef RUNTIME_POST_H
#define RUNTIME_POST_H

#include "runtime/runtime.h"
#include "runtime/transport/transport.h"

enum { ROOT = 0, FANOUT = 4 };

static inline int tree_parent(void) {
    return (world.rank - 1) / FANOUT;
}

static inline int tree_first_child(void) {
    return FANOUT * world.rank + 1;
}

static inline int tree_children(void) {
    return MAX_OF(0, MIN_OF(FANOUT, world.ranks - tree_first_child()));
}

HOT void post_work(struct msg *m) {
    if (unlikely(m->priority))
        heap_push(&rt.ranked, -(int64_t)m->priority, m);
    else
        queue_push(&rt.work, m);
}

/* Keeps the header's origin. A message to this rank waits until the running handler returns. */
HOT void post(int rank, struct msg head, struct meta meta, struct payload payload) {
    if (rank != world.rank)
        transport_send(rank, head, meta, payload);
    else if (head.kind < MSG_FIRST_SYSTEM)
        post_work(msg_new(head, meta, payload));
    else
        queue_push(&rt.system, msg_new(head, meta, payload));
}

/* post_to for a system message on a hot path, where passing the header whole would stall. */
HOT void post_quickly(int rank, struct msg head, struct meta meta, struct payload payload) {
    head.origin = world.rank;
    post(rank, head, meta, payload);
}

/* From this rank to one other, or to its children. */
void post_to(int rank, struct msg head, struct meta meta, struct payload payload);
void post_down(struct msg head, struct meta meta, struct payload payload);

/* For the kinds that pass between processes, whose origin is a process too. */
void post_to_process(int process, struct msg head, struct meta meta, struct payload payload);

/* Passes a message on to the children as it is. */
void post_relay(const struct msg *m);

/* Moves waiting messages back to this rank's queues, and frees the queue. */
void post_again(struct queue *waiting);

#endif
