#include "runtime/control/collective.h"

#include "runtime/post.h"
#include "runtime/scheduler.h"

static struct {
    struct queue from_child[FANOUT], from_parent;
    /* A quick rank's next letters can come before this one has read the last. */
    struct queue inbox[2], read;
    uint16_t exchanges;
    VECTOR(struct letter) letters;
} collective;

void collective_receive(const struct msg *m) {
    struct queue *box = m->kind == MSG_LETTER ? &collective.inbox[m->entry % 2]
                        : m->kind == MSG_DOWN
                            ? &collective.from_parent
                            : &collective.from_child[m->origin - tree_first_child()];
    queue_push(box, msg_clone(m));
}

static struct msg *await(struct queue *box) {
    for (struct backoff backoff = {}; !queue_count(box);)
        scheduler_wait(&backoff);
    return queue_pop(box);
}

void collective_await(bool (*is_done)(void)) {
    for (struct backoff backoff = {}; !is_done();)
        scheduler_wait(&backoff);
}

void collective_share(void *bytes, size_t size) {
    if (world.rank != ROOT) {
        struct msg *m = await(&collective.from_parent);
        msg_copy_bytes(bytes, msg_payload(m).bytes, size);
        msg_free(m);
    }
    post_down((struct msg){.kind = MSG_DOWN}, NO_META, (struct payload){bytes, size, nullptr});
    batch_flush();
}

void collective_combine(void *bytes, size_t size,
                        void (*merge)(void *into, const void *from, size_t size)) {
    for (int child = 0; child < tree_children(); child++) {
        struct msg *m = await(&collective.from_child[child]);
        if (size)
            merge(bytes, msg_payload(m).bytes, size);
        msg_free(m);
    }
    if (world.rank != ROOT)
        post_to(tree_parent(), (struct msg){.kind = MSG_UP}, NO_META,
                (struct payload){bytes, size, nullptr});
    collective_share(bytes, size);
}

void collective_add(void *into, const void *from, size_t size) {
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)into)[i] += ((const uint64_t *)from)[i];
}

void collective_max(void *into, const void *from, size_t size) {
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)into)[i] = MAX_OF(((uint64_t *)into)[i], ((const uint64_t *)from)[i]);
}

void collective_meet(void) {
    collective_combine(nullptr, 0, collective_add);
}

/* Ranks count at different moments, so one round that balances may be chance. If the next finds
 * the same counts, nothing moved in between. */
void collective_drain(void) {
    uint64_t before[2] = {0, 1};
    for (;;) {
        scheduler_poll();
        uint64_t counts[2] = {transport.sent, transport.received};
        collective_combine(counts, sizeof counts, collective_add);
        if (counts[0] == counts[1] && counts[0] == before[0] && counts[1] == before[1])
            return;
        memcpy(before, counts, sizeof before);
    }
}

void collective_write(int to, const void *bytes, size_t size) {
    post_to(to, (struct msg){.kind = MSG_LETTER, .entry = collective.exchanges}, NO_META,
            (struct payload){bytes, size, nullptr});
}

void collective_forget_letters(void) {
    queue_free(&collective.read);
    collective.letters.count = 0;
}

const struct letter *collective_exchange(size_t *count) {
    collective_drain();
    collective_forget_letters();
    struct heap by_sender = {};
    struct queue *inbox = &collective.inbox[collective.exchanges++ % 2];
    while (queue_count(inbox)) {
        struct msg *m = queue_pop(inbox);
        heap_push(&by_sender, m->origin, m);
    }
    while (by_sender.items.count) {
        struct msg *m = heap_pop(&by_sender);
        const struct payload payload = msg_payload(m);
        queue_push(&collective.read, m);
        vector_add(&collective.letters, (struct letter){payload.bytes, payload.size, m->origin});
    }
    vector_free(&by_sender.items);
    *count = collective.letters.count;
    return collective.letters.at;
}

void collective_close(void) {
    for (size_t i = 0; i < FANOUT; i++)
        queue_free(&collective.from_child[i]);
    queue_free(&collective.from_parent);
    queue_free(&collective.inbox[0]);
    queue_free(&collective.inbox[1]);
    collective_forget_letters();
    vector_free(&collective.letters);
    collective.exchanges = 0;
}
