#include "runtime/model/send.h"

#include "runtime/model/sequencer.h"
#include "runtime/report/trace.h"

void send_require_address(const tern_entry_ *entry, uint64_t collection) {
    if (!id_serial(collection))
        fail("the address for %s was never set; was it left out of a serialise function?",
             entry->name);
}

int send_believed_rank(const tern_entry_ *entry, uint64_t id, struct key key) {
    const struct collection *collection = collection_find(id);
    if (!collection) {
        send_require_address(entry, id);
        return world.rank;
    }
    object_require_entry(entry, collection);
    return location_rank(collection, key, location_slot(collection, key));
}

void send_routed(struct msg head, struct meta meta, struct payload payload) {
    post(send_believed_rank(registry.entries[head.entry], head.collection, head.key), head, meta,
         payload);
}

static COLD void watch_broadcast(tern_ref to, size_t bytes) {
    if (telemetry.metering)
        telemetry_count_rare(to, bytes);
    if (telemetry.tracing)
        trace_address(to, 0);
}

static void send_to(const tern_entry_ *entry, tern_ref to, struct payload payload) {
    if (to.collection_ & ADDRESS_ALL) {
        if (unlikely(telemetry.metering | telemetry.tracing))
            watch_broadcast(to, payload.size);
        sequencer_broadcast(entry, to.collection_ & ~ADDRESS_ALL, payload);
        return;
    }
    struct msg head = send_head(MSG_SEND, entry, &to);
    head.priority = rt.priority;
    telemetry_sent(to.collection_, head.key, payload.size);
    send_routed(head, NO_META, payload);
}

void send_on_behalf(const tern_entry_ *entry, tern_ref to, struct payload payload) {
    if (to.collection_ & ADDRESS_ALL)
        sequencer_announce(entry, to.collection_ & ~ADDRESS_ALL, payload);
    else
        post(send_believed_rank(entry, to.collection_, address_key(to)),
             send_head(MSG_SEND, entry, &to), NO_META, payload);
}

HOT void send_quickly(const tern_entry_ *entry, tern_ref to, const void *items, size_t count) {
    const struct payload payload = handler_payload(entry, items, count);
    const struct collection *collection = collection_find(to.collection_);
    if (unlikely(!collection || collection->type != entry->type || payload.size > MSG_INLINE)) {
        send_to(entry, to, payload);
        return;
    }
    struct msg head = send_head(MSG_SEND, entry, &to);
    head.priority = rt.priority;
    telemetry_sent(to.collection_, head.key, payload.size);
    post(location_rank(collection, head.key, location_slot(collection, head.key)), head, NO_META,
         payload);
}

static __attribute__((noinline)) void send_any(const tern_entry_ *entry, tern_ref to,
                                               const void *items, size_t count) {
    require_context("tern_send", IN_SENDER);
    send_quickly(entry, to, items, count);
}

HOT size_t plain_size(const tern_entry_ *entry) {
    return msg_measure(0, entry->item_size ? MSG_TINY : 0);
}

/* Whether a send is of a signal or one tiny item to a grid's member on this rank, with nothing else
 * due. */
HOT bool is_plain(const tern_entry_ *entry, const tern_ref *to, const void *items, size_t count) {
    const struct collection *collection = *collection_recent(to->collection_);
    if (!(context & IN_SENDER) || collection->id != to->collection_ || !collection->slots)
        return false;
    const union value slot = collection->slots[to->key_[0]];
    const size_t size = entry->item_size;
    return !slot_is_hint(slot) && slot.number && collection->type == entry->type && !rt.priority &&
           telemetry.until_edge > 1 && (!size || (count == 1 && items && msg_is_tiny(size))) &&
           pool_has(plain_size(entry)) && queue_has_room(&rt.work);
}

/* A plain send makes no call, and so has few registers to save: that is a tenth of a hop. */
void tern_send_(const tern_entry_ *entry, tern_ref to, const void *items, size_t count) {
    if (unlikely(!is_plain(entry, &to, items, count))) {
        send_any(entry, to, items, count);
        return;
    }
    const size_t size = entry->item_size;
    struct msg *m = pool_take(plain_size(entry));
    queue_push_in_room(&rt.work, m);
    telemetry.until_edge--;
    msg_write(m, send_head(MSG_SEND, entry, &to), NO_META, NO_PAYLOAD);
    m->size = (uint16_t)size;
    if (size)
        msg_copy_tiny((char *)(m + 1), items, size);
}

/* nullptr unless the message is for a member of a grid that was used lately. */
HOT const union value *slot_for(const struct msg *m) {
    const struct collection *collection = *collection_recent(m->collection);
    return m->kind == MSG_SEND && collection->id == m->collection && collection->slots
               ? &collection->slots[m->key.word[0]]
               : nullptr;
}

/* A message leads to its slot and that to its object, so each is fetched a stage after the last. */
void send_look_ahead(const struct queue *queue) {
    const size_t stage = 3;
    const struct msg *furthest = *queue_at(queue, 3 * stage);
    __builtin_prefetch(furthest);
    __builtin_prefetch(&furthest->key.word[2]);
    __builtin_prefetch(slot_for(*queue_at(queue, 2 * stage)));
    const union value *slot = slot_for(*queue_at(queue, stage));
    if (slot && slot->number && !slot_is_hint(*slot))
        object_prefetch(slot->pointer);
}

void send_after_birth(struct object *object, const struct msg *m) {
    if (broadcast_run_next(object))
        handler_run_message(object, registry.entries[m->entry], m);
    else
        post_work(msg_clone(m));
}

/* Callbacks. */

static bool takes_messages(const tern_entry_ *entry) {
    return entry->kind == TERN_SIGNAL_ || entry->kind == TERN_MESSAGE_ ||
           entry->kind == TERN_ARRAY_;
}

tern_callback tern_callback_(const tern_entry_ *entry, tern_ref to) {
    require_context("tern_callback_to", IN_SENDER);
    send_require_address(entry, to.collection_);
    if (!takes_messages(entry))
        fail("tern_callback_to: %s is not a SIGNAL, MESSAGE or ARRAY entry", entry->name);
    return (tern_callback){registry_name_entry(entry), to};
}

const tern_entry_ *send_callback_entry(const tern_callback *callback, size_t count,
                                       size_t item_size, tern_number_ number) {
    const tern_entry_ *entry = registry_named_entry(callback->entry_);
    if (!entry)
        fail("the callback was never set; was it left out of a serialise function?");
    if (entry->item_size != item_size || entry->number != number)
        fail("the callback's entry, %s, takes another type of payload (of %zu bytes; this has %zu)",
             entry->name, entry->item_size, item_size);
    if (entry->kind == TERN_MESSAGE_ && count != 1)
        fail("the callback's entry, %s, takes one item, not %zu", entry->name, count);
    return entry;
}

void tern_call_(tern_callback callback, const void *items, size_t count, size_t item_size,
                tern_number_ number) {
    require_context("tern_call", IN_SENDER);
    const tern_entry_ *entry = send_callback_entry(&callback, count, item_size, number);
    send_quickly(entry, callback.to_, items, count);
}
