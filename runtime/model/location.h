/* Finding objects.
 *
 * Each index has a home rank, which always learns where it is. A rank's slot for an index holds the
 * objects if they are here, else perhaps a hint: a rank, and the epoch at which they were there.
 * A hint that names this rank means that they are about to be here.
 * A message follows its sender's hint and at most one more, then asks the home. So it reaches an
 * object that stays put in at most four hops, and the sender is then told where that is. */
#ifndef RUNTIME_MODEL_LOCATION_H
#define RUNTIME_MODEL_LOCATION_H

#include "runtime/model/object.h"

enum { HINT_EPOCH_SHIFT = 24 };

HOT bool slot_is_hint(union value slot) {
    return slot.number & 1;
}

HOT int slot_rank(union value slot) {
    return (int)((slot.number & ((1U << HINT_EPOCH_SHIFT) - 1)) >> 1);
}

HOT union value location_slot(const struct collection *collection, struct key key) {
    return likely(collection->slots) ? collection->slots[key.word[0]]
                                     : table_get(&collection->space->sparse, key);
}

HOT struct object *slot_object(union value slot, const struct collection *collection) {
    struct object *object = slot_is_hint(slot) ? nullptr : slot.pointer;
    while (object && unlikely(object->collection != collection))
        object = object->sibling;
    return object;
}

/* nullptr if it is not here. */
HOT struct object *location_find(const struct collection *collection, struct key key) {
    return slot_object(location_slot(collection, key), collection);
}

/* The first of the objects that share an object's index. */
static inline struct object *location_family(const struct object *object) {
    return location_slot(object->collection, object->key).pointer;
}

static inline bool location_leads_family(const struct object *object) {
    return object->collection->space->collections.count == 1 || location_family(object) == object;
}

int location_home(const struct space *space, struct key key);
int location_guess(struct space *space, struct key key);

/* Where to send a message for an index with this slot. */
HOT int location_rank(const struct collection *collection, struct key key, union value slot) {
    if (slot_is_hint(slot))
        return slot_rank(slot);
    return likely(slot.number) ? world.rank : location_guess(collection->space, key);
}

/* Adds an object to those of its index here, which take `epoch` if it is the first. */
void location_attach(struct object *object, uint64_t epoch);

/* Removes an object for good. With `tell`, the home hears if that leaves the index empty. */
void location_detach(struct object *object, bool tell);

/* An index's objects have gone to a rank, have come from one, or are no more. */
void location_left(struct space *space, struct key key, int rank, uint64_t epoch);
void location_arrived(struct space *space, struct key key, int from, uint64_t epoch);
void location_emptied(struct space *space, struct key key, uint64_t epoch);

/* Tells the home of an index that it has never heard of, after a restore. */
void location_register(const struct object *object);

/* Drops every hint, before the ranks are numbered afresh. */
void location_forget(struct space *space);

/* Passes on a message whose target is not here, or keeps a copy until the target exists. */
void location_miss(struct collection *collection, const struct msg *m);

/* Tells the origin of a forwarded message where its target is. */
void location_correct(const struct object *object, int origin);

/* Keeps a copy of a message until something happens to its index, and gives those another try. */
void location_wait(struct space *space, const struct msg *m);
void location_wake_all(struct space *space);

void location_receive(const struct msg *m);

#endif
