#include "runtime/post.h"

void post_to(int rank, struct msg head, struct meta meta, struct payload payload) {
    head.origin = world.rank;
    if (head.kind >= MSG_FIRST_CONTROL)
        head.priority = world.epoch;
    post(rank, head, meta, payload);
}

void post_to_process(int process, struct msg head, struct meta meta, struct payload payload) {
    head.origin = world.process;
    if (process == world.process)
        queue_push(&rt.system, msg_new(head, meta, payload));
    else
        transport_send_to_process(process, head, meta, payload);
}

void post_down(struct msg head, struct meta meta, struct payload payload) {
    const int children = tree_children();
    /* One copy of a large payload then serves all the children on this host. */
    struct blob *copy = nullptr;
    if (children > 1 && payload.size > MSG_INLINE && transport_shares_with(tree_first_child())) {
        copy = msg_blob_for((struct payload){payload.bytes, payload.size,
                                             blob_is_shared(payload.blob) ? payload.blob : nullptr},
                            true);
        payload = (struct payload){blob_bytes(copy), payload.size, copy};
    }
    for (int i = 0; i < children; i++)
        post_to(tree_first_child() + i, head, meta, payload);
    if (copy)
        blob_release(copy);
}

void post_relay(const struct msg *m) {
    post_down(msg_head(m), msg_whole_meta(m), msg_payload(m));
}

void post_again(struct queue *waiting) {
    /* They came before any system message that is queued now, so they go in front. */
    for (size_t i = queue_count(waiting); i--;)
        if ((*queue_at(waiting, i))->kind >= MSG_FIRST_SYSTEM)
            queue_push_front(&rt.system, *queue_at(waiting, i));
    while (queue_count(waiting)) {
        struct msg *m = queue_pop(waiting);
        if (m->kind < MSG_FIRST_SYSTEM)
            post_work(m);
    }
    queue_free(waiting);
}
