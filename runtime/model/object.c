#include "runtime/model/object.h"

#include "runtime/model/archive.h"
#include "runtime/model/gather.h"
#include "runtime/model/location.h"
#include "runtime/telemetry/hooks.h"

struct object *object_new(struct collection *collection, struct key key) {
    const size_t size = sizeof(struct object) + collection->type->size;
    struct object *object = pool_get(size);
    *object = (struct object){.key = key, .collection = collection, .serial = rt.first_count};
    memset(object_state(object), 0, collection->type->size);
    collection_enrol(collection, object);
    return object;
}

void object_release_state(struct object *object) {
    if (!(object->flags & OBJECT_UNBORN))
        archive_release(object);
}

void object_free(struct object *object) {
    gathers_drop(object);
    object_set_places(object, nullptr, 0);
    telemetry_leave(object);
    collection_strike(object->collection, object);
    pool_put(object, sizeof *object + object->collection->type->size);
}

struct moment object_moment(struct object *object) {
    const uint64_t owner = object->collection ? object->collection->id : (uint64_t)world.rank;
    return (struct moment){scramble(owner + key_hash(object->key)), ++object->serial};
}

const struct place *place_find(const struct place *places, size_t count, uint64_t entry) {
    for (size_t i = 0; i < count; i++)
        if (places[i].entry == entry)
            return &places[i];
    return nullptr;
}

void object_require_few_places(size_t count) {
    if (count > MOST_PLACES)
        fail("a collection's reductions can go to at most %d different entries", MOST_PLACES);
}

static void resize_places(struct object *object, size_t count) {
    object_require_few_places(count);
    struct place *places = count ? pool_get(count * sizeof *places) : nullptr;
    if (object->place_count) {
        if (count)
            memcpy(places, object->places, MIN_OF(count, object->place_count) * sizeof *places);
        pool_put(object->places, object->place_count * sizeof *places);
    }
    object->places = places;
    object->place_count = (uint8_t)count;
}

void object_set_places(struct object *object, const void *places, size_t count) {
    resize_places(object, count);
    if (count)
        memcpy(object->places, places, count * sizeof *object->places);
}

struct place *object_place(struct object *object, uint16_t entry) {
    const size_t count = object->place_count;
    const struct place *found = place_find(object->places, count, entry);
    if (likely(found))
        return (struct place *)found;
    resize_places(object, count + 1);
    object->places[count] = place_make(entry, 0, 0);
    return &object->places[count];
}

struct hook_frame object_enter_hook(struct object *object, const char *name) {
    const struct hook_frame frame = {rt.object, context};
    rt.object = object;
    rt.hook = name;
    context = IN_HOOK;
    return frame;
}

void object_leave_hook(struct hook_frame frame) {
    rt.object = frame.object;
    context = frame.context;
}

void object_describe(struct text *text, const struct object *object) {
    address_describe(text, object->collection->type->name, object_address(object));
}

void object_refuse_entry(const tern_entry_ *entry, const tern_type_ *type) {
    if (!entry->type)
        fail("%s is a task, not an entry of %s; start it with tern_spawn", entry->name, type->name);
    fail("%s is an entry of %s, but its target is of type %s", entry->name, entry->type->name,
         type->name);
}

void tern_pin(bool pinned) {
    require_context("tern_pin", IN_HANDLER);
    pinned |= id_layout(rt.object->collection->id) == LAYOUT_RANKS;
    rt.object->flags =
        (uint8_t)((rt.object->flags & ~OBJECT_PINNED) | (pinned ? OBJECT_PINNED : 0));
}

void *tern_local_(const tern_type_ *type, tern_ref ref) {
    require_context("tern_local", IN_HANDLER | IN_TASK);
    if (ref.collection_ & ADDRESS_ALL)
        fail("tern_local needs the address of one object, not tern_all");
    struct collection *collection = collection_find(ref.collection_);
    if (!collection)
        return nullptr;
    if (collection->type != type)
        fail("tern_local: the object is of type %s, not %s", collection->type->name, type->name);
    struct object *object = location_find(collection, address_key(ref));
    return object && !(object->flags & OBJECT_UNBORN) ? object_state(object) : nullptr;
}
