#include "runtime/model/broadcast.h"

#include "runtime/model/handler.h"
#include "runtime/model/location.h"
#include "runtime/model/partial.h"
#include "runtime/model/sequencer.h"
#include "runtime/registry.h"

static struct msg *new_token(enum msg_kind kind, const struct collection *collection,
                             struct key key) {
    return msg_new((struct msg){.kind = (uint8_t)kind, .collection = collection->id, .key = key},
                   NO_META, NO_PAYLOAD);
}

static void start_sweep(struct collection *collection) {
    collection->sweeping = true;
    collection->sweep_to = collection_last_broadcast(collection);
    collection->swept = 0;
    queue_push(&rt.work, new_token(MSG_SWEEP, collection, (struct key){{0}}));
}

void broadcast_append(struct collection *collection, struct msg *order) {
    queue_push(&collection->log, order);
    if (!collection->sweeping && collection->members.count)
        start_sweep(collection);
}

void broadcast_trim(struct collection *collection, uint64_t last) {
    for (; collection->trimmed < last; collection->trimmed++)
        msg_free(queue_pop(&collection->log));
}

/* For a commit, a roll call also finds how far the members have got with each entry's reductions.
 */
static struct terms roll_call_terms(const struct collection *collection, uint64_t number,
                                    bool for_commit) {
    return (struct terms){.collection = collection->id,
                          .tag = number,
                          .count = for_commit ? registry.entry_count : 0,
                          .op = TERN_MAX->id};
}

void broadcast_open_roll_call(const struct collection *collection, uint64_t number,
                              bool for_commit) {
    const struct terms terms = roll_call_terms(collection, number, for_commit);
    partial_send_nothing(&terms);
}

static COLD void answer_roll_call(struct object *object, bool for_commit) {
    const struct terms terms = roll_call_terms(object->collection, object->seen, for_commit);
    uint64_t *begun = for_commit ? memory_zeroed(terms.count, sizeof *begun) : nullptr;
    for (size_t i = 0; for_commit && i < object->place_count; i++)
        begun[object->places[i].entry] = object->places[i].next;
    partial_contribute(object, &terms, 0, begun);
    free(begun);
    (void)telemetry_lap();
}

/* An object that a commit let in later took no part in the reduction, and gets no result. */
static bool took_part(const struct object *object, uint16_t entry, uint64_t tag) {
    const struct place *place = place_find(object->places, object->place_count, entry);
    return !place || place->first <= tag;
}

HOT bool run_next(struct object *object, const struct collection *collection) {
    const struct msg *m = *queue_at(&collection->log, object->seen++ - collection->trimmed);
    const struct order *order = msg_meta(m);
    if (unlikely(order->kind == ORDER_ROLL_CALL)) {
        answer_roll_call(object, order->number);
        return true;
    }
    if (unlikely(order->kind == ORDER_RESULT && !collection->slots &&
                 !took_part(object, m->entry, order->number)))
        return true;
    if (unlikely(object->flags & OBJECT_UNBORN)) {
        object->flags &= (uint8_t)~OBJECT_UNBORN;
        telemetry.unborn--;
        handler_next_is_first();
    }
    return handler_run_message(object, registry.entries[m->entry], m);
}

bool broadcast_run_next(struct object *object) {
    return run_next(object, object->collection);
}

void broadcast_remind(const struct object *object) {
    if (object->seen < collection_last_broadcast(object->collection))
        queue_push(&rt.work, new_token(MSG_CATCH_UP, object->collection, object->key));
}

/* System messages may destroy the collection, so they are handled only between turns. */
HOT bool turn_is_over(void) {
    return rt.now >= rt.turn_ends || queue_count(&rt.system);
}

void broadcast_sweep(struct msg *token) {
    struct collection *collection = collection_find(token->collection);
    while (collection && collection->swept < collection->members.count) {
        struct object *object = object_in_turn(collection, collection->swept);
        if (object->seen >= collection->sweep_to) {
            collection->swept++;
            continue;
        }
        if (run_next(object, collection) && object->seen >= collection->sweep_to)
            collection->swept++;
        /* The sweep keeps its place in the queue, as so many single messages would. */
        if (turn_is_over() && collection->swept < collection->members.count) {
            queue_push_front(&rt.work, token);
            return;
        }
    }
    msg_free(token);
    if (!collection)
        return;
    collection->sweeping = false;
    collection->swept = 0;
    if (collection->sweep_to < collection_last_broadcast(collection))
        start_sweep(collection);
}

void broadcast_catch_up(struct msg *token) {
    const struct collection *collection = collection_find(token->collection);
    struct object *object = collection ? location_find(collection, token->key) : nullptr;
    while (object && object->seen < collection_last_broadcast(collection) &&
           broadcast_run_next(object)) {
        if (turn_is_over()) {
            queue_push(&rt.work, token);
            return;
        }
    }
    msg_free(token);
}
