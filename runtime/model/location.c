#include "runtime/model/location.h"

#include "runtime/telemetry/hooks.h"

#include <sys/mman.h>

enum { HINTS_ALWAYS_KEPT = 8192, HINTS_KEPT_AN_INDEX = 8 };

static union value hint(int rank, uint64_t epoch) {
    return (union value){epoch << HINT_EPOCH_SHIFT | (uint64_t)rank << 1 | 1};
}

static union value get_slot(const struct space *space, struct key key) {
    return space->slots ? space->slots[key.word[0]] : table_get(&space->sparse, key);
}

static void set_slot(struct space *space, struct key key, union value slot) {
    if (space->slots)
        space->slots[key.word[0]] = slot;
    else if (slot.number)
        table_set(&space->sparse, key, slot);
    else
        table_remove(&space->sparse, key);
}

static int ask_program(const struct space *space, struct key key) {
    const enum context caller = context;
    const tern_ref ref = address_make(space->shape.id_, key);
    context = IN_RUNTIME;
    const int rank = space->place(ref, world.ranks);
    context = caller;
    if (rank < 0 || rank >= world.ranks) {
        struct text name = {};
        address_describe(&name, space->placer->name, ref);
        fail("the PLACE hook put %s on rank %d, but the ranks are 0 to %d", name.chars, rank,
             world.ranks - 1);
    }
    return rank;
}

int location_home(const struct space *space, struct key key) {
    if (space->place)
        return ask_program(space, key);
    const uint64_t ranks = (uint64_t)world.ranks;

    return (int)(space->slots ? key.word[0] * ranks / space->size
                              : (key_hash(key) >> 32) * ranks >> 32);
}

int location_guess(struct space *space, struct key key) {
    const int home = location_home(space, key);
    if (space->slots)
        set_slot(space, key, hint(home, 0));
    return home;
}

/* Nobody tells a rank that an index it has heard of is deleted, so such hints would pile up. */
static void purge_hints(struct space *space) {
    struct table kept = {};
    table_reserve(&kept, space->sparse.count);
    TABLE_EACH (row, &space->sparse) {
        if (!slot_is_hint(row->value) || slot_rank(row->value) == world.rank ||
            location_home(space, row->key) == world.rank)
            table_set(&kept, row->key, row->value);
    }
    table_free(&space->sparse);
    space->sparse = kept;
    space->purge_at = HINTS_KEPT_AN_INDEX * kept.count;
}

static void set_hint(struct space *space, struct key key, int rank, uint64_t epoch) {
    if (space->sparse.count > space->purge_at + HINTS_ALWAYS_KEPT)
        purge_hints(space);
    set_slot(space, key, hint(rank, epoch));
}

void location_wait(struct space *space, const struct msg *m) {
    queues_add(&space->waiting, m->key, msg_clone(m));
}

static void wake(struct space *space, struct key key) {
    if (likely(!space->waiting.count))
        return;
    struct queue waiting = queues_take(&space->waiting, key);
    post_again(&waiting);
}

void location_wake_all(struct space *space) {
    TABLE_EACH (row, &space->waiting) {
        post_again(row->value.pointer);
    }
    queues_free(&space->waiting);
}

static void notify(int rank, enum msg_kind kind, const struct space *space, struct key key,
                   uint64_t epoch) {
    post_to(rank, (struct msg){.kind = (uint8_t)kind, .collection = space->shape.id_, .key = key},
            NO_META, PAYLOAD_OF(&epoch));
}

void location_attach(struct object *object, uint64_t epoch) {
    struct space *space = object->collection->space;
    const union value slot = get_slot(space, object->key);
    object->sibling = slot_is_hint(slot) ? nullptr : slot.pointer;
    object->epoch = object->sibling ? object->sibling->epoch : epoch;
    set_slot(space, object->key, (union value){.pointer = object});
    wake(space, object->key);
}

static void vacate(struct space *space, struct key key, uint64_t epoch) {
    set_slot(space, key, (union value){});
    space->last_epoch = MAX_OF(space->last_epoch, epoch);
}

void location_emptied(struct space *space, struct key key, uint64_t epoch) {
    const int home = location_home(space, key);
    vacate(space, key, epoch);
    wake(space, key);
    if (home != world.rank)
        notify(home, MSG_VACATED, space, key, epoch);
}

void location_detach(struct object *object, bool tell) {
    struct space *space = object->collection->space;
    struct object *before = location_family(object);
    if (before != object) {
        while (before->sibling != object)
            before = before->sibling;
        before->sibling = object->sibling;
    } else if (object->sibling || !tell) {
        set_slot(space, object->key, (union value){.pointer = object->sibling});
    } else {
        location_emptied(space, object->key, object->epoch);
    }
    wake(space, object->key);
}

void location_left(struct space *space, struct key key, int rank, uint64_t epoch) {
    set_hint(space, key, rank, epoch);
    wake(space, key);
}

/* The new rank tells the home, not the old one: so no message that follows a hint can overtake the
 * objects. */
void location_arrived(struct space *space, struct key key, int from, uint64_t epoch) {
    const int home = location_home(space, key);
    if (home != world.rank && home != from)
        notify(home, MSG_LOCATED, space, key, epoch);
}

void location_register(const struct object *object) {
    const struct space *space = object->collection->space;
    const int home = location_home(space, object->key);
    const struct msg head = {.kind = MSG_LOCATED,
                             .flags = MSG_GRANTED,
                             .collection = space->shape.id_,
                             .key = object->key};
    if (home != world.rank)
        post_to(home, head, NO_META, PAYLOAD_OF(&object->epoch));
}

void location_forget(struct space *space) {
    VECTOR(struct object *) families = {};
    for (size_t i = 0; i < space->collections.count; i++) {
        const struct collection *collection = space->collections.at[i];
        for (size_t j = 0; j < collection->members.count; j++)
            if (location_leads_family(collection->members.at[j]))
                vector_add(&families, collection->members.at[j]);
    }
    if (space->slots && madvise(space->slots, space->size * sizeof *space->slots, MADV_DONTNEED))
        memset(space->slots, 0, space->size * sizeof *space->slots); /* its pages are locked */
    table_free(&space->sparse);
    space->purge_at = 0;
    for (size_t i = 0; i < families.count; i++)
        set_slot(space, families.at[i]->key, (union value){.pointer = families.at[i]});
    vector_free(&families);
}

void location_correct(const struct object *object, int origin) {
    if (origin != world.rank)
        notify(origin, MSG_LOCATED, object->collection->space, object->key, object->epoch);
}

static void learn(struct space *space, struct key key, int rank, uint64_t epoch) {
    const union value slot = get_slot(space, key);
    /* At its home, an empty slot means that the index is deleted and the news is old. */
    const bool is_news = slot.number ? slot_is_hint(slot) && slot.number >> HINT_EPOCH_SHIFT < epoch
                                     : space->slots || location_home(space, key) != world.rank;
    if (is_news)
        set_hint(space, key, rank, epoch);
}

void location_receive(const struct msg *m) {
    struct space *space = collection_space_for(m);
    const uint64_t epoch = *(const uint64_t *)msg_inline(m);
    if (!space)
        return;
    if (m->kind == MSG_VACATED)
        vacate(space, m->key, epoch);
    else if (!(m->flags & MSG_GRANTED))
        learn(space, m->key, m->origin, epoch);
    else if (!get_slot(space, m->key).number)
        set_slot(space, m->key, hint(m->origin, epoch));
}

void location_miss(struct collection *collection, const struct msg *m) {
    struct space *space = collection->space;
    const union value slot = get_slot(space, m->key);
    const int home = location_home(space, m->key);
    if (slot_is_hint(slot) ? slot_rank(slot) == world.rank : slot.number || home == world.rank) {
        location_wait(space, m);
        return;
    }
    struct msg head = msg_head(m);
    const bool follow = slot_is_hint(slot) && (home == world.rank || !(head.flags & MSG_DETOUR));
    head.flags &= (uint8_t)~MSG_DETOUR;
    if (head.origin != world.rank) {
        head.flags |= MSG_FORWARDED | (follow && home != world.rank ? MSG_DETOUR : 0);
        telemetry.forwarded++;
    }
    post(follow ? slot_rank(slot) : home, head, msg_whole_meta(m), msg_payload(m));
}
