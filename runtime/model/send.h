/* Messages to single objects, on their way out and in. */
#ifndef RUNTIME_MODEL_SEND_H
#define RUNTIME_MODEL_SEND_H

#include "runtime/model/broadcast.h"
#include "runtime/model/handler.h"
#include "runtime/model/location.h"
#include "runtime/registry.h"

HOT struct msg send_head(enum msg_kind kind, const tern_entry_ *entry, const tern_ref *to) {
    return (struct msg){.kind = (uint8_t)kind,
                        .entry = entry->id,
                        .origin = world.rank,
                        .collection = to->collection_,
                        .key = {{to->key_[0], to->key_[1], to->key_[2]}}};
}

/* Fails if the address was never set. */
void send_require_address(const tern_entry_ *entry, uint64_t collection);

/* This rank, if the collection is not known here yet. */
int send_believed_rank(const tern_entry_ *entry, uint64_t id, struct key key);

/* Routes work to the rank where its target is believed to be. */
void send_routed(struct msg head, struct meta meta, struct payload payload);

/* To one object or as a broadcast, when no code of the program is running. */
void send_on_behalf(const tern_entry_ *entry, tern_ref to, struct payload payload);

/* The entry of a callback, which has to take such items. */
const tern_entry_ *send_callback_entry(const tern_callback *callback, size_t count,
                                       size_t item_size, tern_number_ number);

/* The object that a message is for. If it isn't here, deals with the message and returns nullptr.
 */
HOT struct object *send_target(const struct msg *m) {
    struct collection *collection = collection_find(m->collection);
    if (unlikely(!collection)) {
        collection_await(m->collection, m);
        return nullptr;
    }
    object_require_entry(registry.entries[m->entry], collection);
    struct object *object = location_find(collection, m->key);
    if (unlikely(!object))
        location_miss(collection, m);
    else if (unlikely(m->flags & MSG_FORWARDED))
        location_correct(object, m->origin);
    return object;
}

/* Fetches into the cache what the next messages of a queue this long will need. */
enum { SEND_LONG_QUEUE = 1025 };
void send_look_ahead(const struct queue *queue);

/* Runs a grid member's first entry, and then the message that has overtaken it. */
COLD void send_after_birth(struct object *object, const struct msg *m);

HOT void send_deliver(const struct msg *m) {
    struct object *object = send_target(m);
    if (unlikely(!object))
        return;
    if (unlikely(object->flags & OBJECT_UNBORN))
        send_after_birth(object, m);
    else
        handler_run_message(object, registry.entries[m->entry], m);
}

#endif
