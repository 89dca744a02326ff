#include "runtime/model/sequencer.h"

#include "runtime/model/insertion.h"
#include "runtime/model/ledger.h"
#include "runtime/model/output.h"
#include "runtime/model/send.h"

enum { ID_COUNT_BITS = 41, ROLL_CALL_BROADCASTS = 256, ROLL_CALL_BYTES = 1 << 20 };

static struct {
    uint64_t requests;    /* made on this rank */
                          /* On the root. */
    uint64_t *received;   /* the last id from each rank */
    struct table blocked; /* requests, by the id that they come after */
    struct table is_blocked;
} sequencer;

/* Requests. */

static uint64_t next_id(void) {
    return (uint64_t)world.rank << ID_COUNT_BITS | (rt.first_count + sequencer.requests + 1);
}

HOT void send_request(struct order order, uint16_t entry, uint64_t collection,
                      struct payload payload) {
    order.number = next_id();
    sequencer.requests++;
    post_quickly(ROOT, (struct msg){.kind = MSG_REQUEST, .entry = entry, .collection = collection},
                 sequencer_meta(MSG_REQUEST, &order), payload);
}

/* The object may have sent its previous request from another rank, on a slower path. */
HOT void request(struct order order, uint16_t entry, uint64_t collection, struct payload payload) {
    order.after = rt.object->request;
    rt.object->request = next_id();
    send_request(order, entry, collection, payload);
}

void sequencer_broadcast(const tern_entry_ *entry, uint64_t collection, struct payload payload) {
    const struct collection *known = collection_find(collection);
    if (known)
        object_require_entry(entry, known);
    request((struct order){.kind = ORDER_BROADCAST}, entry->id, collection, payload);
}

void sequencer_output(struct payload record) {
    request((struct order){.kind = ORDER_OUTPUT}, NO_ENTRY, 0, record);
}

void sequencer_announce(const tern_entry_ *entry, uint64_t collection, struct payload payload) {
    send_request((struct order){.kind = ORDER_BROADCAST}, entry->id, collection, payload);
}

/* Gathers sort by the id, so it must not depend on the placement. */
static tern_collection create(const tern_type_ *type, uint16_t entry, tern_shape shape,
                              struct payload payload) {
    const uint64_t hash = moment_hash(object_moment(rt.object));
    const uint64_t shape_bits = ((uint64_t)1 << ID_SHAPE_BITS) - 1;
    struct order order = {.kind = ORDER_CREATE, .creation = {shape.like_, 0, type->id}};
    if (id_serial(shape.like_.id_))
        order.creation.beside = shape.like_.id_;
    order.creation.handle.id_ =
        (hash & ~ADDRESS_ALL & ~shape_bits) | ADDRESS_ALL >> 1 | (shape.like_.id_ & shape_bits);
    request(order, entry, order.creation.handle.id_, payload);
    return order.creation.handle;
}

tern_collection tern_create_(const tern_entry_ *entry, tern_shape shape, const void *items,
                             size_t count) {
    require_context("tern_create", IN_SENDER);
    if (!shape.like_.id_ || !id_is_dense(shape.like_.id_))
        fail("tern_create needs a grid; a sparse collection comes from tern_create_empty");
    return create(entry->type, entry->id, shape, handler_payload(entry, items, count));
}

tern_collection tern_create_empty_(const tern_type_ *type, tern_shape shape) {
    require_context("tern_create_empty", IN_SENDER);
    if (id_is_dense(shape.like_.id_))
        fail("tern_create_empty needs a sparse shape; a grid comes from tern_create");
    return create(type, NO_ENTRY, shape, NO_PAYLOAD);
}

static void request_plainly(const char *call, enum order_kind kind, tern_collection collection) {
    require_context(call, IN_SENDER);
    if (!id_serial(collection.id_))
        fail("%s: the collection was never set", call);
    request((struct order){.kind = kind, .commit = object_moment(rt.object)}, NO_ENTRY,
            collection.id_, NO_PAYLOAD);
}

void tern_commit(tern_collection collection) {
    if (collection.id_ && id_is_dense(collection.id_))
        fail("tern_commit: a grid's members are fixed; use a tern_sparse collection");
    request_plainly("tern_commit", ORDER_COMMIT, collection);
}

void tern_destroy(tern_collection collection) {
    request_plainly("tern_destroy", ORDER_DESTROY, collection);
}

/* Orders, on every rank. */

static void carry_out(struct msg *order_msg) {
    const struct order *order = msg_meta(order_msg);
    struct collection *collection = order->kind == ORDER_CREATE
                                        ? collection_create(&order->creation)
                                        : collection_find(order_msg->collection);
    if (order_msg->entry != NO_ENTRY || order->kind == ORDER_ROLL_CALL) {
        broadcast_append(collection, order_msg);
        return;
    }
    if (order->kind == ORDER_COMMIT)
        insertion_commit(collection, order->commit, msg_payload(order_msg));
    else if (order->kind == ORDER_TRIM)
        broadcast_trim(collection, order->number);
    else if (order->kind == ORDER_DESTROY)
        collection_destroy(collection);
    msg_free(order_msg);
}

void sequencer_receive_order(const struct msg *m) {
    if (tree_children())
        post_relay(m);
    carry_out(msg_clone(m));
}

/* The root. */

HOT void issue(uint64_t collection, const struct order *order, uint16_t entry,
               struct payload payload) {
    const struct msg head = {.kind = MSG_ORDER, .entry = entry, .collection = collection};
    const struct meta meta = sequencer_meta(MSG_ORDER, order);
    if (payload.size > MSG_INLINE)
        post_down(head, meta, payload);
    else
        for (int i = 0; i < tree_children(); i++)
            post_quickly(tree_first_child() + i, head, meta, payload);
    carry_out(msg_new(head, meta, payload));
}

static void call_roll(struct collection *collection, bool commit) {
    struct sequence *sequence = collection->sequence;
    sequence->broadcasts = sequence->bytes = 0;
    sequence->roll_call = collection_last_broadcast(collection) + 1;
    sequence->committing = commit;
    issue(collection->id, &(struct order){.kind = ORDER_ROLL_CALL, .number = commit}, NO_ENTRY,
          NO_PAYLOAD);
    broadcast_open_roll_call(collection, sequence->roll_call, commit);
}

/* Broadcasts are kept for members that are on the move, until a roll call finds none behind. */
static void call_roll_if_due(struct collection *collection) {
    const struct sequence *sequence = collection->sequence;
    if (!sequence->roll_call &&
        (sequence->broadcasts >= ROLL_CALL_BROADCASTS || sequence->bytes >= ROLL_CALL_BYTES))
        call_roll(collection, false);
}

static void count_broadcast(struct collection *collection, size_t bytes) {
    collection->sequence->broadcasts++;
    collection->sequence->bytes += bytes;
    call_roll_if_due(collection);
}

void sequencer_result(struct collection *collection, uint16_t entry, uint64_t tag,
                      struct payload payload) {
    issue(collection->id, &(struct order){.kind = ORDER_RESULT, .number = tag}, entry, payload);
    count_broadcast(collection, payload.size);
}

void sequencer_adopt(struct collection *collection) {
    collection->sequence = memory_zeroed(1, sizeof *collection->sequence);
    collection->ledger = ledger_new(collection);
}

static void grant_creation(const struct msg *m) {
    const struct order *order = msg_meta(m);
    const uint64_t beside = order->creation.beside;
    if (beside && !collection_find(beside) && !collection_is_destroyed(beside)) {
        collection_await(beside, m);
        return;
    }
    if (collection_find(m->collection) || collection_is_destroyed(m->collection))
        fail("two collections drew the same id, which is a bug in Tern");
    issue(m->collection, order, m->entry, msg_payload(m));
    struct collection *collection = collection_find(m->collection);
    sequencer_adopt(collection);
    count_broadcast(collection, msg_payload(m).size);
}

static void grant(const struct msg *m) {
    const struct order *order = msg_meta(m);
    struct collection *collection = collection_find(m->collection);
    if (order->kind == ORDER_CREATE) {
        grant_creation(m);
    } else if (order->kind == ORDER_OUTPUT) {
        output_append(msg_payload(m));
    } else if (!collection) {
        collection_await(m->collection, m);
    } else if (collection->sequence->committing) {
        struct msg *held = msg_clone(m);
        held->flags |= MSG_GRANTED;
        queue_push(&collection->sequence->held, held);
    } else if (order->kind == ORDER_COMMIT) {
        collection->sequence->commit = order->commit;
        call_roll(collection, true);
    } else if (order->kind == ORDER_DESTROY) {
        issue(collection->id, &(struct order){.kind = ORDER_DESTROY}, NO_ENTRY, NO_PAYLOAD);
    } else {
        object_require_entry(registry.entries[m->entry], collection);
        issue(collection->id, &(struct order){.kind = ORDER_BROADCAST}, m->entry, msg_payload(m));
        count_broadcast(collection, msg_payload(m).size);
    }
}

static void finish_commit(struct collection *collection) {
    struct sequence *sequence = collection->sequence;
    struct place places[MOST_PLACES];
    const size_t count = ledger_admit(collection, places);
    issue(collection->id, &(struct order){.kind = ORDER_COMMIT, .commit = sequence->commit},
          NO_ENTRY, (struct payload){places, count * sizeof *places, nullptr});
    sequence->committing = false;
    post_again(&sequence->held);
}

void sequencer_roll_called(struct collection *collection, uint64_t number) {
    struct sequence *sequence = collection->sequence;
    issue(collection->id, &(struct order){.kind = ORDER_TRIM, .number = number}, NO_ENTRY,
          NO_PAYLOAD);
    if (number != sequence->roll_call)
        return;
    sequence->roll_call = 0;
    if (sequence->committing)
        finish_commit(collection);
    call_roll_if_due(collection);
}

static bool has_passed(uint64_t id) {
    return !id || (sequencer.received[id >> ID_COUNT_BITS] >= id &&
                   !table_get(&sequencer.is_blocked, (struct key){{id}}).number);
}

/* A request that had to wait for its collection or for a commit comes through here again. */
void sequencer_receive_request(const struct msg *m) {
    if (m->flags & MSG_GRANTED) {
        grant(m);
        return;
    }
    const struct order *order = msg_meta(m);
    const struct key id = {{order->number}};
    if (!sequencer.received)
        sequencer.received = memory_zeroed((size_t)world.ranks, sizeof *sequencer.received);
    uint64_t *last = &sequencer.received[order->number >> ID_COUNT_BITS];
    *last = MAX_OF(*last, order->number);
    if (!has_passed(order->after)) {
        table_set(&sequencer.is_blocked, id, (union value){1});
        queues_add(&sequencer.blocked, (struct key){{order->after}}, msg_clone(m));
        return;
    }
    table_remove(&sequencer.is_blocked, id);
    /* Queued first, so that what granting puts back in front of the queue runs before it. */
    if (sequencer.blocked.count) {
        struct queue unblocked = queues_take(&sequencer.blocked, id);
        post_again(&unblocked);
    }
    grant(m);
}

void sequence_free(struct sequence *sequence) {
    if (sequence)
        queue_free(&sequence->held);
    free(sequence);
}

void sequencer_close(void) {
    free(sequencer.received);
    queues_free(&sequencer.blocked);
    table_free(&sequencer.is_blocked);
    memset(&sequencer, 0, sizeof sequencer);
}
