#include "runtime/model/handler.h"

#include "runtime/chaos.h"
#include "runtime/control/pause.h"
#include "runtime/model/insertion.h"
#include "runtime/model/migration.h"

#include <stdckdint.h>

/* What the running handler has asked for, where rt.after says so. */
static struct {
    const tern_entry_ *next_entry;
    int destination;
} wanted;

struct object *handler_stand_in(void) {
    static struct object stand_in;
    return &stand_in;
}

void handler_lend(struct blob *blob) {
    vector_add(&rt.lent, blob);
    rt.after |= AFTER_TIDY;
}

void handler_tidy(void) {
    while (rt.lent.count)
        blob_release(rt.lent.at[--rt.lent.count]);
    rt.priority = 0;
    rt.after = rt.after_always;
}

static size_t size_of_items(size_t item_size, size_t count) {
    size_t size;
    if (ckd_mul(&size, count, item_size) || size > PTRDIFF_MAX)
        fail("a payload of %zu items is too large; is the count negative?", count);
    return size;
}

struct payload handler_large_payload(const tern_entry_ *entry, const void *items, size_t count) {
    const size_t size = size_of_items(entry->item_size, count);
    if (size && !items)
        fail("the payload for %s is a null pointer", entry->name);
    for (size_t i = rt.lent.count; i--;)
        if (blob_bytes(rt.lent.at[i]) == items)
            return (struct payload){items, size, rt.lent.at[i]};
    return (struct payload){items, size, nullptr};
}

void *tern_draft_(size_t item_size, size_t count) {
    require_context("tern_draft", IN_SENDER);
    const size_t size = size_of_items(item_size, count);
    struct blob *blob = blob_new(size, size > MSG_INLINE);
    handler_lend(blob);
    return blob_bytes(blob);
}

void tern_priority(int32_t priority) {
    require_context("tern_priority", IN_SENDER);
    rt.priority = priority;
    rt.after |= AFTER_TIDY;
}

static void mark_step(const char *call, const tern_entry_ *next_entry) {
    require_context(call, IN_HANDLER);
    if (unlikely(rt.after & AFTER_STEP))
        fail("%s: a handler can end only one step", call);
    rt.after |= AFTER_STEP;
    wanted.next_entry = next_entry;
}

void tern_step_(const tern_entry_ *entry) {
    mark_step("tern_step", entry);
    object_require_entry(entry, rt.object->collection);
}

void tern_mark_step(void) {
    mark_step("tern_mark_step", nullptr);
}

void tern_migrate(int rank) {
    require_context("tern_migrate", IN_HANDLER);
    if (rank < 0 || rank >= world.ranks)
        fail("tern_migrate: rank %d is out of range; the ranks are 0 to %d", rank, world.ranks - 1);
    if (id_layout(rt.object->collection->id) == LAYOUT_RANKS)
        fail("tern_migrate: a member of a tern_each_rank collection stays on its rank");
    rt.after |= AFTER_MIGRATE;
    wanted.destination = rank;
}

void tern_delete(void) {
    require_context("tern_delete", IN_HANDLER);
    if (rt.object->collection->slots)
        fail("tern_delete: a grid's members are fixed; use a tern_sparse collection");
    rt.after |= AFTER_DELETE;
}

static void end_step(struct object *object, int32_t priority) {
    telemetry_step_ended(object);
    struct msg *next = nullptr;
    if (wanted.next_entry) {
        const struct msg head = {.kind = MSG_SEND,
                                 .entry = wanted.next_entry->id,
                                 .origin = world.rank,
                                 .priority = priority,
                                 .collection = object->collection->id,
                                 .key = object->key};
        next = msg_new(head, NO_META, NO_PAYLOAD);
    }
    if (unlikely(object->steps >= pause_step))
        pause_hold(object->steps, next);
    else if (next)
        post_work(next);
}

/* What a leaving object has just sent itself should follow it at once, not wait its turn here. */
static void hurry_own_messages(const struct object *object) {
    for (size_t left = queue_count(&rt.work); left; left--) {
        const struct msg *last = *queue_at(&rt.work, queue_count(&rt.work) - 1);
        if (last->collection != object->collection->id || !key_equal(last->key, object->key))
            return;
        queue_push_front(&rt.work, queue_pop_newest(&rt.work));
    }
}

bool handler_finish(struct object *object, uint64_t ticks) {
    const unsigned after = rt.after | (object->flags & OBJECT_UNMEASURED);
    const int32_t priority = rt.priority;
    handler_tidy();
    if (!(after & AFTER_UNMEASURED))
        object->ticks += ticks;
    if (after & AFTER_DELETE) {
        insertion_delete(object);
        return false;
    }
    if (after & AFTER_STEP)
        end_step(object, priority);
    int destination = after & AFTER_MIGRATE ? wanted.destination : world.rank;
    const bool moves = after & AFTER_MIGRATE
                           ? destination != world.rank
                           : after & AFTER_CHAOS && chaos_moves(object, &destination);
    if (!moves)
        return true;
    hurry_own_messages(object);
    migration_send(object, destination);
    (void)telemetry_lap();
    return false;
}
