#include "runtime/model/collection.h"

#include "runtime/model/ledger.h"
#include "runtime/model/location.h"
#include "runtime/model/migration.h"
#include "runtime/model/partial.h"
#include "runtime/model/sequencer.h"
#include "runtime/registry.h"
#include "runtime/telemetry/hooks.h"

#include <sys/mman.h>

/* Asking a PLACE hook about so many indices costs about what moving an unborn object does. */
enum { MOST_RANKS_THAT_ASK_ALL = 32 };

struct directory directory;

/* No id is all ones, so this fills the cache without a test for nullptr on the hot path. */
static struct collection nothing = {.id = UINT64_MAX};

static struct key key_of(uint64_t id) {
    return (struct key){{id}};
}

void collections_open(void) {
    for (size_t i = 0; i < RECENT_COLLECTIONS; i++)
        directory.recent[i] = &nothing;
}

struct collection *collection_search(uint64_t id) {
    struct collection *collection = table_get(&directory.live, key_of(id)).pointer;
    if (collection)
        *collection_recent(id) = collection;
    return collection;
}

bool collection_is_destroyed(uint64_t id) {
    return table_get(&directory.destroyed, key_of(id)).number;
}

void collection_await(uint64_t id, const struct msg *m) {
    if (!collection_is_destroyed(id))
        queues_add(&directory.early, key_of(id), msg_clone(m));
}

bool collections_caught_up(uint32_t changes, const struct msg *m) {
    if ((int32_t)(changes - directory.changes) <= 0)
        return true;
    queues_add(&directory.early, (struct key){{0, changes}}, msg_clone(m));
    return false;
}

static void count_change(void) {
    struct queue early = queues_take(&directory.early, (struct key){{0, ++directory.changes}});
    post_again(&early);
}

struct space *collection_space_for(const struct msg *m) {
    const struct collection *first = collection_find(m->collection);
    struct space *space =
        first ? first->space : table_get(&directory.spaces, key_of(m->collection)).pointer;
    if (!space)
        collection_await(m->collection, m);
    return space;
}

void collection_enrol(struct collection *collection, struct object *object) {
    object->position = (uint32_t)collection->members.count;
    vector_add(&collection->members, object);
}

static void move_member(struct collection *collection, size_t from, size_t to) {
    collection->members.at[to] = collection->members.at[from];
    collection->members.at[to]->position = (uint32_t)to;
}

/* Members that a sweep has visited stay in front of those that it hasn't. */
void collection_strike(struct collection *collection, struct object *object) {
    size_t hole = object->position;
    if (hole < collection->swept) {
        move_member(collection, --collection->swept, hole);
        hole = collection->swept;
    }
    if (hole != --collection->members.count)
        move_member(collection, collection->members.count, hole);
}

static void add_grid_member(struct collection *collection, struct key key, uint64_t epoch) {
    struct object *object = object_new(collection, key);
    object->weight = share_of(collection->id, key.word[0]);
    object->seen = rt.first_count;
    object->flags = OBJECT_UNBORN | (id_layout(collection->id) == LAYOUT_RANKS ? OBJECT_PINNED : 0);
    location_attach(object, epoch);
    telemetry_join(object);
}

void collection_populate(struct space *space, struct key key, uint64_t epoch) {
    for (size_t i = 0; space->slots && i < space->collections.count; i++)
        if (!location_find(space->collections.at[i], key))
            add_grid_member(space->collections.at[i], key, epoch);
}

/* Where a grid has a PLACE hook, each of a few ranks asks it about every index. Each of many makes
 * a block, as without a hook, and sends that on. Chaos takes the second way, to try it out. */
static bool asks_all(void) {
    return world.ranks <= MOST_RANKS_THAT_ASK_ALL && !(rt.after_always & AFTER_CHAOS);
}

static void populate(struct collection *collection) {
    const struct space *space = collection->space;
    const uint64_t ranks = (uint64_t)world.ranks;
    const uint64_t rank = (uint64_t)world.rank;
    const bool asks = space->place && asks_all();
    const uint64_t first = asks ? 0 : (rank * space->size + ranks - 1) / ranks;
    const uint64_t end = asks ? space->size : ((rank + 1) * space->size + ranks - 1) / ranks;
    for (uint64_t position = first; position < end; position++) {
        const struct key key = address_grid_key(&space->shape, position);
        if (!asks || location_home(space, key) == world.rank)
            add_grid_member(collection, key, rt.first_count);
    }
}

static void send_home(const struct collection *collection) {
    for (size_t i = collection->members.count; i--;) {
        struct object *object = collection->members.at[i];
        const int home = location_home(collection->space, object->key);
        if (home != world.rank)
            migration_send(object, home);
    }
}

struct space *space_open(tern_collection shape, const tern_type_ *placer) {
    struct space *space = table_get(&directory.spaces, key_of(shape.id_)).pointer;
    if (space)
        return space;
    space = memory_zeroed(1, sizeof *space);
    space->shape = shape;
    space->placer = placer;
    space->place = id_layout(shape.id_) == LAYOUT_RANKS ? nullptr : placer->place;
    space->last_epoch = rt.first_count;
    if (id_is_dense(shape.id_)) {
        space->size = address_grid_size(&shape);
        space->slots = memory_pages(space->size * sizeof *space->slots);
    }
    table_point(&directory.spaces, key_of(shape.id_), space);
    return space;
}

struct collection *collection_open(uint64_t id, const tern_type_ *type, struct space *space) {
    struct collection *collection = memory_zeroed(1, sizeof *collection);
    collection->id = id;
    collection->type = type;
    collection->space = space;
    collection->slots = space->slots;
    collection->trimmed = rt.first_count;
    vector_add(&space->collections, collection);
    table_point(&directory.live, key_of(id), collection);
    return collection;
}

/* A destruction from another rank may have overtaken the creation, so a collection that is gone
 * counts too. nullptr if its space is gone as well. */
static struct space *space_of(uint64_t id) {
    const struct collection *collection = collection_find(id);
    const uint64_t space = table_get(&directory.destroyed, key_of(id)).number;
    return collection ? collection->space : table_get(&directory.spaces, key_of(space)).pointer;
}

struct collection *collection_create(const struct creation *creation) {
    const uint64_t id = creation->handle.id_;
    const tern_type_ *type = registry.types[creation->type];
    struct space *shared = space_of(creation->beside);
    const struct collection *other = shared ? shared->collections.at[0] : nullptr;
    struct collection *collection =
        collection_open(id, type, shared ? shared : space_open(creation->handle, type));
    const bool founds = collection->slots && !other;
    if (founds)
        populate(collection);
    for (size_t i = 0; collection->slots && other && i < other->members.count; i++)
        add_grid_member(collection, other->members.at[i]->key, other->members.at[i]->epoch);

    struct queue early = queues_take(&directory.early, key_of(id));
    post_again(&early);
    count_change();
    if (founds && collection->space->place && !asks_all())
        send_home(collection);
    return collection;
}

static void leave_space(struct space *space, const struct collection *collection) {
    for (size_t i = 0; i < space->collections.count; i++)
        if (space->collections.at[i] == collection)
            space->collections.at[i] = space->collections.at[--space->collections.count];
    location_wake_all(space);
    if (space->collections.count)
        return;
    if (space->slots)
        munmap(space->slots, space->size * sizeof *space->slots);
    table_free(&space->sparse);
    vector_free(&space->collections);
    table_remove(&directory.spaces, key_of(space->shape.id_));
    free(space);
}

/* With `tell`, homes hear of the indices that it leaves empty. */
static void dismantle(struct collection *collection, bool tell) {
    partials_drop(collection);
    while (collection->members.count) {
        struct object *object = collection->members.at[collection->members.count - 1];
        object_release_state(object);
        location_detach(object, tell);
        object_free(object);
    }
    vector_free(&collection->members);
    queue_free(&collection->log);
    sequence_free(collection->sequence);
    ledger_free(collection);
    leave_space(collection->space, collection);
    *collection_recent(collection->id) = &nothing;
    free(collection);
}

void collection_destroy(struct collection *collection) {
    const struct key key = key_of(collection->id);
    const uint64_t space = collection->space->shape.id_;
    dismantle(collection, collection->space->collections.count > 1);
    struct queue uncommitted = queues_take(&directory.uncommitted, key);
    queue_free(&uncommitted);
    table_remove(&directory.live, key);
    table_set(&directory.destroyed, key, (union value){space});
    count_change();
}

void collections_close(void) {
    TABLE_EACH (row, &directory.live) {
        dismantle(row->value.pointer, false);
    }
    table_free(&directory.live);
    table_free(&directory.spaces);
    table_free(&directory.destroyed);
    directory.changes = 0;
    queues_free(&directory.early);
    queues_free(&directory.uncommitted);
}
