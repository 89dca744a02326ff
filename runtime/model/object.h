/* The runtime's record of an object, which lies just before the program's state. */
#ifndef RUNTIME_MODEL_OBJECT_H
#define RUNTIME_MODEL_OBJECT_H

#include "runtime/model/collection.h"

enum object_flag {
    OBJECT_UNBORN = 1, /* a grid's member that has yet to run its first entry */
    OBJECT_PINNED = 2,
    OBJECT_OWN_LOAD = 4,
    OBJECT_INDEXED = 8, /* has so many open gathers that they are in a table too */
    OBJECT_UNMEASURED = AFTER_UNMEASURED,
    OBJECT_STEPPING = 32
};

/* Where an object stands among the reductions for one entry. */
struct place {
    uint64_t first : 48; /* the lowest tag that it belongs to; 0 in a grid */
    uint64_t entry : 16;
    uint64_t next; /* one past the highest that it has contributed to */
};

/* The highest `first`, which bounds the tags of a sparse collection. */
#define PLACE_LAST (((uint64_t)1 << 48) - 1)

static inline struct place place_make(uint16_t entry, uint64_t first, uint64_t next) {
    return (struct place){first & PLACE_LAST, entry, next};
}

enum { MOST_PLACES = 64 };

struct object {
    struct object *sibling; /* the next one of this index, in a collection beside this one */
    struct place *places;
    uint64_t epoch;   /* counts its index's moves */
    uint64_t request; /* its last one to the sequencer */
    uint64_t weight;  /* its share of the collection; see ledger.h */
    uint64_t seen;    /* the last broadcast that it has run */
    uint64_t serial;  /* counts its tagged sends and creations */
    uint64_t steps;
    float load, trend; /* seconds a step, and their change a step */
    struct gather *gathers;

    /* Every handler touches these, so they lie next to the state. */
    struct key key;
    struct collection *collection;
    uint64_t ticks; /* since its last step mark, or the last balancing step */
    uint32_t position;
    uint8_t flags, place_count;
    uint16_t samples; /* steps since the last balancing step */
};

static_assert(sizeof(struct object) % 16 == 0, "the state that follows is aligned to 16 bytes");

HOT void *object_state(struct object *object) {
    return object + 1;
}

HOT tern_ref object_address(const struct object *object) {
    return address_make(object->collection->id, object->key);
}

HOT void object_prefetch(const struct object *object) {
    for (size_t at = 0; at <= sizeof *object; at += CACHE_LINE)
        __builtin_prefetch((const char *)object + at);
}

/* A member, for a walk through all of them, which after many moves jumps about in memory. */
HOT struct object *object_in_turn(const struct collection *collection, size_t position) {
    enum { AHEAD = 6 };
    if (position + AHEAD < collection->members.count)
        object_prefetch(collection->members.at[position + AHEAD]);
    return collection->members.at[position];
}

/* A zeroed member of the collection, which has no location yet. */
struct object *object_new(struct collection *collection, struct key key);

/* Runs the DESTROY hook, and frees the arrays that the serialise function names. */
void object_release_state(struct object *object);

/* Frees the record, once its state and its location are gone. */
void object_free(struct object *object);

/* A moment in the life of an object, or of the stand-in for the start callback and tasks. */
struct moment {
    uint64_t who, when;
};

struct moment object_moment(struct object *object);

/* Two lives of one index count from far apart, and are in no order. */
static inline bool moment_follows(struct moment later, struct moment earlier) {
    return later.who == earlier.who && later.when - earlier.when < (uint64_t)1 << 40;
}

/* A number of its own. It depends on who and when, not on where. */
static inline uint64_t moment_hash(struct moment moment) {
    return scramble(moment.who + scramble(moment.when));
}

/* Its place for an entry, which is added if it has none. */
struct place *object_place(struct object *object, uint16_t entry);
const struct place *place_find(const struct place *places, size_t count, uint64_t entry);
void object_require_few_places(size_t count);
void object_set_places(struct object *object, const void *places, size_t count);

/* Brackets a call of the program's serialise function or one of its hooks. */
struct hook_frame {
    struct object *object;
    enum context context;
};
struct hook_frame object_enter_hook(struct object *object, const char *name);
void object_leave_hook(struct hook_frame frame);

void object_describe(struct text *text, const struct object *object);

/* Fails unless the entry belongs to the collection's type. */
[[noreturn]] COLD void object_refuse_entry(const tern_entry_ *entry, const tern_type_ *type);

HOT void object_require_entry(const tern_entry_ *entry, const struct collection *collection) {
    if (unlikely(entry->type != collection->type))
        object_refuse_entry(entry, collection->type);
}

#endif
