#include "runtime/model/gather.h"

#include "runtime/control/stuck.h"
#include "runtime/model/send.h"
#include "runtime/report/trace.h"

#include <inttypes.h>

enum { HELD_INLINE = 8, SHORT_LIST = 8, FEW_TO_SORT = 16 };
#define UNEXPECTED UINT64_MAX

struct gather {
    struct gather *next, **link;
    int64_t tag;
    uint64_t expected;
    size_t count, room;
    struct msg **held;
    uint16_t entry;
    struct msg *first_held[HELD_INLINE];
};

static struct {
    struct table index; /* of the gathers of objects that have many */
    /* What the running gather's entry is given. */
    const void **payloads;
    size_t *counts, room;
    const struct gather *running;
} gathers;

static struct key index_key(const struct object *object, uint16_t entry, int64_t tag) {
    return (struct key){{(uintptr_t)object, entry, (uint64_t)tag}};
}

static void add_to_index(const struct object *object, struct gather *gather) {
    table_point(&gathers.index, index_key(object, gather->entry, gather->tag), gather);
}

static COLD struct gather *find_in_index(struct object *object, uint16_t entry, int64_t tag) {
    if (!(object->flags & OBJECT_INDEXED))
        for (struct gather *gather = object->gathers; gather; gather = gather->next)
            add_to_index(object, gather);
    object->flags |= OBJECT_INDEXED;
    return table_get(&gathers.index, index_key(object, entry, tag)).pointer;
}

HOT struct gather *find(struct object *object, uint16_t entry, int64_t tag) {
    int looked = 0;
    for (struct gather *gather = object->gathers; gather; gather = gather->next) {
        if (gather->tag == tag && gather->entry == entry)
            return gather;
        if (unlikely(++looked == SHORT_LIST))
            return find_in_index(object, entry, tag);
    }
    return nullptr;
}

HOT struct gather *find_or_open(struct object *object, uint16_t entry, int64_t tag) {
    struct gather *gather = find(object, entry, tag);
    if (gather)
        return gather;
    gather = pool_get(sizeof *gather);
    gather->next = object->gathers;
    gather->link = &object->gathers;
    gather->tag = tag;
    gather->expected = UNEXPECTED;
    gather->count = 0;
    gather->room = HELD_INLINE;
    gather->held = gather->first_held;
    gather->entry = entry;
    if (gather->next)
        gather->next->link = &gather->next;
    object->gathers = gather;
    if (unlikely(object->flags & OBJECT_INDEXED))
        add_to_index(object, gather);
    return gather;
}

HOT void unlink_gather(struct object *object, const struct gather *gather) {
    *gather->link = gather->next;
    if (gather->next)
        gather->next->link = gather->link;
    if (unlikely(object->flags & OBJECT_INDEXED)) {
        table_remove(&gathers.index, index_key(object, gather->entry, gather->tag));
        if (!object->gathers)
            object->flags &= (uint8_t)~OBJECT_INDEXED;
    }
}

HOT void free_gather(struct gather *gather) {
    for (size_t i = 0; i < gather->count; i++)
        msg_free(gather->held[i]);
    if (unlikely(gather->held != gather->first_held))
        pool_put(gather->held, gather->room * sizeof *gather->held);
    pool_put(gather, sizeof *gather);
}

static void make_room(struct gather *gather) {
    const size_t size = gather->room * sizeof *gather->held;
    struct msg **held = memcpy(pool_get(2 * size), gather->held, size);
    if (gather->held != gather->first_held)
        pool_put(gather->held, size);
    gather->held = held;
    gather->room *= 2;
}

[[noreturn]] static COLD void refuse_surplus(const struct object *object,
                                             const struct gather *gather) {
    struct text name = {};
    object_describe(&name, object);
    fail("%s expects %" PRIu64 " messages for %s with tag %" PRId64 ", but got %zu", name.chars,
         gather->expected, registry.entries[gather->entry]->name, gather->tag, gather->count);
}

HOT bool is_complete(const struct object *object, const struct gather *gather) {
    if (unlikely(gather->count > gather->expected))
        refuse_surplus(object, gather);
    return gather->count == gather->expected;
}

HOT void fire_later(const struct object *object, const struct gather *gather) {
    const struct msg head = {.kind = MSG_FIRE,
                             .entry = gather->entry,
                             .collection = object->collection->id,
                             .key = object->key};
    queue_push(&rt.work, msg_new(head, NO_META, PAYLOAD_OF(&gather->tag)));
}

HOT void hold(struct object *object, struct msg *m) {
    struct gather *gather =
        find_or_open(object, m->entry, ((const struct stamp *)msg_meta(m))->tag);
    if (unlikely(gather->count == gather->room))
        make_room(gather);
    gather->held[gather->count++] = m;
    if (is_complete(object, gather))
        fire_later(object, gather);
}

void gather_receive(const struct msg *m) {
    struct object *object = send_target(m);
    if (object)
        hold(object, msg_clone(m));
}

void gather_take(struct msg *m) {
    struct object *object = send_target(m);
    if (object)
        hold(object, m);
    else
        msg_free(m);
}

HOT void expect(struct object *object, uint16_t entry, int64_t tag, uint64_t count) {
    struct gather *gather = find_or_open(object, entry, tag);
    if (unlikely(gather->expected != UNEXPECTED))
        fail("tern_expect: %s with tag %" PRId64 " is expected already",
             registry.entries[entry]->name, tag);
    gather->expected = count;
    if (is_complete(object, gather))
        fire_later(object, gather);
}

void gather_expect(struct object *object, const struct expectation *expectation) {
    expect(object, (uint16_t)expectation->entry, expectation->tag, expectation->count);
}

void tern_expect_(const tern_entry_ *entry, int64_t tag, size_t count) {
    require_context("tern_expect", IN_HANDLER);
    object_require_entry(entry, rt.object->collection);
    if (unlikely(entry->kind != TERN_GATHER_ && entry->kind != TERN_GATHER_ARRAYS_))
        fail("tern_expect: %s is not a GATHER or GATHER_ARRAYS entry", entry->name);
    if (unlikely(count > PTRDIFF_MAX))
        fail("tern_expect: the count is negative");
    expect(rt.object, entry->id, tag, count);
}

HOT struct stamp next_stamp(int64_t tag) {
    struct object *sender = rt.object;
    const uint64_t *key = sender->key.word;
    return (struct stamp){tag,
                          ++sender->serial,
                          sender->collection ? sender->collection->id : 0,
                          {{key[0], key[1], key[2]}}};
}

HOT void send_to_known(const struct collection *collection, const tern_entry_ *entry,
                       const tern_ref *to, int64_t tag, struct payload payload) {
    telemetry_sent_tagged(to->collection_, address_key(*to), payload.size, tag);
    const union value slot = location_slot(collection, address_key(*to));
    struct object *target = slot_object(slot, collection);
    const struct stamp stamp = next_stamp(tag);
    if (target)
        hold(target, msg_new(send_head(MSG_TAGGED, entry, to), META_OF(&stamp), payload));
    else
        post(location_rank(collection, address_key(*to), slot), send_head(MSG_TAGGED, entry, to),
             META_OF(&stamp), payload);
}

static __attribute__((noinline)) void send_slowly(const tern_entry_ *entry, const tern_ref *to,
                                                  int64_t tag, struct payload payload) {
    if (to->collection_ & ADDRESS_ALL)
        fail("tern_send_tagged needs the address of one object, not tern_all");
    telemetry_sent_tagged(to->collection_, address_key(*to), payload.size, tag);
    const struct stamp stamp = next_stamp(tag);
    send_routed(send_head(MSG_TAGGED, entry, to), META_OF(&stamp), payload);
}

void tern_send_tagged_(const tern_entry_ *entry, tern_ref to, int64_t tag, const void *items,
                       size_t count) {
    require_context("tern_send_tagged", IN_START | IN_HANDLER);
    const struct payload payload = handler_payload(entry, items, count);
    const struct collection *collection = collection_find(to.collection_);
    if (unlikely(!collection || collection->type != entry->type || rt.after_always ||
                 payload.size > MSG_INLINE))
        send_slowly(entry, &to, tag, payload);
    else
        send_to_known(collection, entry, &to, tag, payload);
}

HOT bool sent_before(const struct msg *first, const struct msg *second) {
    const struct stamp *a = msg_meta(first);
    const struct stamp *b = msg_meta(second);
    if (a->collection != b->collection && id_is_dense(a->collection) != id_is_dense(b->collection))
        return id_is_dense(a->collection);
    for (size_t i = 0; i < COUNT_OF(a->sender.word); i++)
        if (a->sender.word[i] != b->sender.word[i])
            return a->sender.word[i] < b->sender.word[i];
    return a->collection != b->collection ? a->collection < b->collection
                                          : (int64_t)(a->serial - b->serial) < 0;
}

static int compare_held(const void *a, const void *b) {
    return sent_before(*(struct msg *const *)a, *(struct msg *const *)b) ? -1 : 1;
}

HOT void sort_held(struct msg **held, size_t count) {
    if (unlikely(count > FEW_TO_SORT)) {
        qsort(held, count, sizeof *held, compare_held);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct msg *m = held[i];
        size_t at = i;
        for (; at && sent_before(m, held[at - 1]); at--)
            held[at] = held[at - 1];
        held[at] = m;
    }
}

static COLD void make_room_to_run(size_t count) {
    gathers.room = 2 * count;
    gathers.payloads =
        memory_resize((void *)gathers.payloads, gathers.room * sizeof *gathers.payloads);
    gathers.counts = memory_resize(gathers.counts, gathers.room * sizeof *gathers.counts);
}

void gather_fire(const struct msg *m) {
    const struct collection *collection = collection_find(m->collection);
    struct object *object = collection ? location_find(collection, m->key) : nullptr;
    struct gather *gather =
        object ? find(object, m->entry, *(const int64_t *)msg_inline(m)) : nullptr;
    if (!gather || gather->count != gather->expected)
        return;
    const tern_entry_ *entry = registry.entries[m->entry];
    unlink_gather(object, gather);
    sort_held(gather->held, gather->count);
    const size_t count = gather->count;
    if (unlikely(count > gathers.room))
        make_room_to_run(count);
    for (size_t i = 0; i < count; i++) {
        const struct payload payload = msg_payload(gather->held[i]);
        gathers.payloads[i] = payload.bytes;
        if (entry->kind == TERN_GATHER_ARRAYS_)
            gathers.counts[i] = payload.size / entry->item_size;
        if (unlikely(payload.blob))
            handler_lend(blob_retain(payload.blob));
    }
    gathers.running = gather;
    handler_run(object, entry, gathers.payloads, count, gathers.counts);
    free_gather(gather);
}

int64_t trace_running_tag(void) {
    return gathers.running->tag;
}

size_t gathers_list(const struct object *object, struct expectation *to) {
    size_t count = 0;
    for (const struct gather *gather = object->gathers; gather; gather = gather->next) {
        if (gather->expected == UNEXPECTED)
            continue;
        if (to)
            to[count] = (struct expectation){gather->entry, gather->tag, gather->expected};
        count++;
    }
    return count;
}

void gathers_visit(const struct object *object, void (*visit)(const struct msg *m, void *argument),
                   void *argument) {
    for (const struct gather *gather = object->gathers; gather; gather = gather->next)
        for (size_t i = 0; i < gather->count; i++)
            visit(gather->held[i], argument);
}

static void pass_on(const struct msg *m, void *rank) {
    struct msg head = msg_head(m);
    head.flags = 0;
    post_to(*(const int *)rank, head, msg_whole_meta(m), msg_payload(m));
}

void gathers_pass_on(const struct object *object, int rank) {
    gathers_visit(object, pass_on, &rank);
}

void gathers_drop(struct object *object) {
    for (struct gather *gather = object->gathers, *next; gather; gather = next) {
        next = gather->next;
        unlink_gather(object, gather);
        free_gather(gather);
    }
}

void gathers_report(const struct object *object, struct report *report) {
    for (const struct gather *gather = object->gathers; gather; gather = gather->next) {
        struct text line = {};
        const char *entry = registry.entries[gather->entry]->name;
        object_describe(&line, object);
        if (gather->expected == UNEXPECTED)
            text_add(&line,
                     " holds %zu messages for %s with tag %" PRId64 ", but never expects them",
                     gather->count, entry, gather->tag);
        else
            text_add(&line, " waits for %s with tag %" PRId64 ": %zu of %" PRIu64 " messages came",
                     entry, gather->tag, gather->count, gather->expected);
        report_add(report, &line);
    }
}

void gathers_close(void) {
    table_free(&gathers.index);
    free((void *)gathers.payloads);
    free(gathers.counts);
    memset(&gathers, 0, sizeof gathers);
}
