#include "runtime/image/messages.h"

#include "runtime/control/quiet.h"
#include "runtime/model/gather.h"
#include "runtime/model/insertion.h"
#include "runtime/model/tally.h"
#include "runtime/model/task.h"
#include "runtime/model/timer.h"
#include "runtime/registry.h"

/* Sets of kinds of entry. */
enum {
    PLAIN = 1 << TERN_SIGNAL_ | 1 << TERN_MESSAGE_ | 1 << TERN_ARRAY_,
    GATHERS = 1 << TERN_GATHER_ | 1 << TERN_GATHER_ARRAYS_,
    TASK = 1 << TERN_TASK_,
    NONE = 1 << 8
};

struct saved {
    struct msg head;
    struct payload payload;
};

static void require_items(uint16_t id, unsigned kinds, size_t size) {
    const tern_entry_ *entry = registry.entries[id];
    require_sound(kinds & (entry ? 1U << entry->kind : NONE),
                  "a message is for the wrong kind of entry");
    const bool many = entry && (entry->kind == TERN_ARRAY_ || entry->kind == TERN_GATHER_ARRAYS_);
    require_sound(many ? size % entry->item_size == 0 : size == (entry ? entry->item_size : 0),
                  "a payload has the wrong size");
}

static struct saved get_message(struct reader *r, enum msg_kind kind, unsigned kinds) {
    struct saved saved = {.head = {.kind = (uint8_t)kind, .origin = world.rank}};
    saved.head.entry = get_entry(r);
    saved.head.priority = (int32_t)get_word(r);
    saved.head.collection = get_word(r);
    saved.head.key = get_key(r);
    saved.payload = get_bytes(r);
    require_items(saved.head.entry, kinds, saved.payload.size);
    return saved;
}

static struct saved get_addressed(struct reader *r, enum msg_kind kind, unsigned kinds,
                                  bool may_be_all) {
    const struct saved saved = get_message(r, kind, kinds);
    require_address(saved.head.collection, saved.head.key);
    require_sound(may_be_all || !(saved.head.collection & ADDRESS_ALL),
                  "a message has no single target");
    return saved;
}

static struct msg *get_order(struct reader *r, enum msg_kind kind, struct collection **collection) {
    const struct saved saved = get_message(r, kind, PLAIN | NONE);
    struct order order = {.kind = get_word(r)};
    order.number = get_word(r);
    if (order.kind == ORDER_COMMIT)
        order.commit = get_moment(r);
    const tern_entry_ *entry = registry.entries[saved.head.entry];
    const bool logged = kind == MSG_ORDER;
    *collection = collection_search(saved.head.collection);
    require_sound(*collection &&
                      (entry
                           ? order.kind == ORDER_BROADCAST || (logged && order.kind <= ORDER_RESULT)
                       : logged ? order.kind == ORDER_ROLL_CALL
                                : order.kind == ORDER_DESTROY ||
                                      (order.kind == ORDER_COMMIT && !(*collection)->slots)),
                  "a broadcast makes no sense");
    if (entry)
        object_require_entry(entry, *collection);
    return msg_new(saved.head, sequencer_meta(kind, &order), saved.payload);
}

void restore_broadcast(struct reader *r) {
    struct collection *collection;
    struct msg *order = get_order(r, MSG_ORDER, &collection);
    queue_push(&collection->log, order);
}

void restore_request(struct reader *r) {
    struct collection *collection;
    struct msg *request = get_order(r, MSG_REQUEST, &collection);
    request->flags |= MSG_GRANTED;
    queue_push(&collection->sequence->held, request);
}

void restore_when_quiet(struct reader *r) {
    const struct saved saved = get_addressed(r, MSG_WHEN_QUIET, 1 << TERN_SIGNAL_, true);
    queue_push(&quiet_callbacks, msg_new(saved.head, NO_META, NO_PAYLOAD));
}

void restore_message(struct reader *r) {
    const struct saved saved = get_addressed(r, MSG_SEND, PLAIN, false);
    post_work(msg_new(saved.head, NO_META, saved.payload));
}

void restore_tagged(struct reader *r) {
    const struct saved saved = get_addressed(r, MSG_TAGGED, GATHERS, false);
    struct stamp stamp = {.tag = (int64_t)get_word(r)};
    stamp.serial = get_word(r);
    stamp.collection = get_word(r);
    stamp.sender = get_key(r);
    post_work(msg_new(saved.head, META_OF(&stamp), saved.payload));
}

static struct saved get_insertion(struct reader *r) {
    const struct saved saved = get_addressed(r, MSG_INSERT, PLAIN, false);
    require_sound(!id_is_dense(saved.head.collection), "an insertion is into a grid");
    return saved;
}

void restore_insertion(struct reader *r) {
    const struct saved saved = get_insertion(r);
    const struct collection *collection = collection_search(saved.head.collection);
    require_sound(collection, "a collection is unknown");
    struct birthright right = {.weight = get_word(r), .rank = TERN_ANY_RANK};
    right.seen = get_seen(r, collection);
    right.steps = get_word(r);
    right.serial = get_word(r);
    right.place_count = (uint32_t)get_places(r, right.places);
    post_work(msg_new(saved.head, insertion_meta(&right), saved.payload));
}

void restore_outsider(struct reader *r) {
    const struct saved saved = get_insertion(r);
    const struct outsider outsider = {get_moment(r), TERN_ANY_RANK};
    queues_add(&directory.uncommitted, (struct key){{saved.head.collection}},
               msg_new(saved.head, META_OF(&outsider), saved.payload));
}

void restore_timer(struct reader *r) {
    const struct saved saved = get_addressed(r, MSG_SEND, PLAIN, true);
    const double seconds = get_amount(r);
    require_sound(seconds <= (TIMER_LONGEST_DAYS + 1) * 86400.0, "a timer is too long");
    timers_add(msg_new(saved.head, NO_META, saved.payload), seconds);
}

void restore_task(struct reader *r) {
    const struct saved saved = get_message(r, MSG_TASKS, TASK);
    queue_push(&tasks.queue, msg_new(saved.head, NO_META, saved.payload));
}

static struct terms get_terms(struct reader *r) {
    struct terms terms = {.entry = get_entry(r)};
    terms.op = get_op(r);
    terms.to.collection_ = get_word(r);
    terms.to = address_make(terms.to.collection_, get_key(r));
    terms.collection = get_word(r);
    terms.members = get_word(r);
    terms.tag = get_word(r);
    terms.count = get_word(r);
    const struct collection *over = collection_search(terms.collection);
    require_sound(terms.collection ? over && !terms.members : terms.members && terms.entry,
                  "a reduction has no members");
    if (terms.entry == NO_ENTRY) {
        require_sound(terms.tag <= collection_last_broadcast(over) && terms.op == TERN_MAX->id,
                      "a roll call makes no sense");
        terms.count = terms.count ? registry.entry_count : 0;
        return terms;
    }
    require_address(terms.to.collection_, address_key(terms.to));
    require_sound(terms.count <= (size_t)(r->end - r->at), "a reduction is cut off");
    const size_t item_size = registry.entries[terms.entry]->item_size;
    require_items(terms.entry, PLAIN, terms.count * item_size);
    require_sound(item_size || !terms.count, "a reduction to a signal has items");
    return terms;
}

/* It goes to its ledger as any partial result would. */
void restore_tally(struct reader *r) {
    const struct terms terms = get_terms(r);
    struct tally tally;
    tally_open(&tally, &terms);
    tally_make_room(&tally);
    tally.weight = get_word(r);
    tally.contributions = get_word(r);
    tally.follows = get_word(r);
    const struct payload data = get_bytes(r);
    const size_t size = terms.count * tally.operation.width;
    require_sound(terms.entry == NO_ENTRY || (data.size == size && tally.contributions),
                  "a reduction has the wrong size");
    if (terms.entry != NO_ENTRY)
        msg_copy_bytes(tally.data, data.bytes, size);
    else if (size)
        memset(tally.data, 0, size);
    require_sound(operation_is_sound(&tally.operation, tally.data, terms.count),
                  "a sum is out of range");
    tally_send_restored(&tally);
}
