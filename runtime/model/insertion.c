#include "runtime/model/insertion.h"

#include "runtime/model/gather.h"
#include "runtime/model/ledger.h"
#include "runtime/model/send.h"

static_assert(sizeof(struct birthright) <= MSG_META, "a birthright is a message's meta");

struct meta insertion_meta(const struct birthright *right) {
    return (struct meta){right, offsetof(struct birthright, places) +
                                    right->place_count * sizeof(struct place)};
}

/* The parent gives up a random part of its weight; see ledger.h. */
static void send_child(struct object *parent, struct msg head, int rank, struct moment made,
                       struct payload payload) {
    struct birthright right;
    right.weight = random_next(&rt.random);
    right.seen = parent->seen;
    right.steps = parent->steps;
    /* Two lives of one index must not count from the same serial. */
    right.serial = moment_hash(made);
    right.space = right.epoch = 0;
    right.rank = rank;
    right.place_count = parent->place_count;
    msg_copy_bytes((char *)right.places, (const char *)parent->places,
                   parent->place_count * sizeof(struct place));
    parent->weight -= right.weight;
    send_routed(head, insertion_meta(&right), payload);
}

void tern_insert_(const tern_entry_ *entry, tern_ref at, int rank, const void *items,
                  size_t count) {
    require_context("tern_insert", IN_SENDER);
    send_require_address(entry, at.collection_);
    if (at.collection_ & ADDRESS_ALL)
        fail("tern_insert needs the address of one object, not tern_all");
    if (id_is_dense(at.collection_))
        fail("tern_insert: a grid's members are fixed; use a tern_sparse collection");
    if (rank < TERN_ANY_RANK || rank >= world.ranks)
        fail("tern_insert: rank %d is out of range; the ranks are 0 to %d", rank, world.ranks - 1);
    const struct msg head = send_head(MSG_INSERT, entry, &at);
    const struct payload payload = handler_payload(entry, items, count);
    const struct moment made = object_moment(rt.object);
    if (rt.object->collection && rt.object->collection->id == at.collection_) {
        send_child(rt.object, head, rank, made, payload);
    } else if (!collection_is_destroyed(at.collection_)) {
        const struct outsider outsider = {made, rank};
        queues_add(&directory.uncommitted, (struct key){{at.collection_}},
                   msg_new(head, META_OF(&outsider), payload));
    }
}

/* The rank acts as a member that the commit has just added, which inserts the newcomers and dies.
 */
void insertion_commit(struct collection *collection, struct moment called, struct payload places) {
    const uint64_t seen = collection_last_broadcast(collection);
    struct object usher = {
        .collection = collection,
        .weight = share_of(ledger_commit_salt(collection), (uint64_t)world.rank),
        .seen = seen,
        .places = (struct place *)places.bytes,
        .place_count = (uint8_t)(places.size / sizeof(struct place)),
    };
    const struct key key = {{collection->id}};
    struct queue *waiting = table_get(&directory.uncommitted, key).pointer;
    for (size_t left = waiting ? queue_count(waiting) : 0; left; left--) {
        struct msg *m = queue_pop(waiting);
        const struct outsider *outsider = msg_meta(m);
        if (moment_follows(outsider->made, called)) {
            queue_push(waiting, m);
            continue;
        }
        send_child(&usher, msg_head(m), outsider->rank, outsider->made, msg_payload(m));
        msg_free(m);
    }
    ledger_announce_death(&usher);
}

static void bear(struct collection *collection, const struct msg *m, uint64_t epoch) {
    const struct birthright *right = msg_meta(m);
    struct object *object = object_new(collection, m->key);
    object->weight = right->weight;
    object->seen = right->seen;
    object->steps = right->steps;
    object->serial = right->serial;
    object_set_places(object, right->places, right->place_count);
    location_attach(object, epoch);
    handler_next_is_first();
    if (handler_run_message(object, registry.entries[m->entry], m))
        broadcast_remind(object);
}

static void grant(struct collection *collection, const struct msg *m) {
    const int rank = ((const struct birthright *)msg_meta(m))->rank;
    const uint64_t epoch = collection->space->last_epoch + 1;
    if (rank == TERN_ANY_RANK || rank == world.rank) {
        bear(collection, m, epoch);
        return;
    }
    struct birthright right;
    memcpy(&right, msg_meta(m), insertion_meta(msg_meta(m)).size);
    right.space = collection->space->shape.id_;
    right.epoch = epoch;
    struct msg head = msg_head(m);
    head.flags = MSG_GRANTED;
    post(rank, head, insertion_meta(&right), msg_payload(m));
    location_left(collection->space, m->key, rank, epoch);
}

/* The home has given the index to this rank, and has to hear that it stays empty. */
static void give_back(const struct msg *m) {
    const struct birthright *right = msg_meta(m);
    struct space *space = table_get(&directory.spaces, (struct key){{right->space}}).pointer;
    if (space)
        location_emptied(space, m->key, right->epoch);
}

void insertion_expect(const struct msg *m) {
    const struct collection *collection =
        m->flags & MSG_GRANTED ? collection_find(m->collection) : nullptr;
    if (collection)
        location_left(collection->space, m->key, world.rank,
                      ((const struct birthright *)msg_meta(m))->epoch);
}

void insertion_deliver(const struct msg *m) {
    struct collection *collection = collection_find(m->collection);
    if (!collection) {
        if (m->flags & MSG_GRANTED && collection_is_destroyed(m->collection))
            give_back(m);
        collection_await(m->collection, m);
        return;
    }
    object_require_entry(registry.entries[m->entry], collection);
    const union value slot = location_slot(collection, m->key);
    if (m->flags & MSG_GRANTED)
        bear(collection, m, ((const struct birthright *)msg_meta(m))->epoch);
    else if (slot.number && !slot_is_hint(slot) && !slot_object(slot, collection))
        bear(collection, m, 0);
    else if (!slot.number && location_home(collection->space, m->key) == world.rank)
        grant(collection, m);
    else
        location_miss(collection, m);
}

void insertion_delete(struct object *object) {
    ledger_announce_death(object);
    gathers_pass_on(object, world.rank);
    object_release_state(object);
    location_detach(object, true);
    object_free(object);
}
