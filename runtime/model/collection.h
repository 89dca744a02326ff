/* The collections that this rank knows, and their members here. */
#ifndef RUNTIME_MODEL_COLLECTION_H
#define RUNTIME_MODEL_COLLECTION_H

#include "runtime/model/address.h"
#include "runtime/post.h"

/* The indices that collections beside each other share, and what is known of where they are. */
struct space {
    tern_collection shape;    /* the handle of the first collection, whose id names the space */
    const tern_type_ *placer; /* its type */
    int (*place)(tern_ref object, int ranks);
    uint64_t size;       /* of a grid */
    union value *slots;  /* of a grid, by position */
    struct table sparse; /* otherwise, by key */
    size_t purge_at;
    uint64_t last_epoch; /* the latest of any deleted index whose home is here */
    struct table waiting;
    VECTOR(struct collection *) collections;
};

struct collection {
    uint64_t id;
    const tern_type_ *type;
    union value *slots; /* the space's, one load nearer */
    struct space *space;
    VECTOR(struct object *) members;

    /* Broadcasts, numbered from `trimmed` + 1, that some member anywhere may yet need. */
    struct queue log;
    uint64_t trimmed;
    uint64_t sweep_to; /* the broadcast that the members are being brought up to */
    size_t swept;      /* how many are done */
    bool sweeping;

    struct partial *recent_partial;
    uint64_t census[FANOUT], census_told; /* members under each child, and under this rank */

    /* On the root only. */
    struct sequence *sequence;
    struct ledger *ledger;
};

enum { RECENT_COLLECTIONS = 64 };

struct directory {
    struct collection *recent[RECENT_COLLECTIONS];
    struct table live, spaces;
    struct table destroyed;   /* the id of its space, for each */
    struct table early;       /* messages that came before their collection did */
    uint32_t changes;         /* creations and destructions carried out; it may wrap round */
    struct table uncommitted; /* insertions from outside */
};

extern HIDDEN struct directory directory;

struct creation {
    tern_collection handle;
    uint64_t beside; /* or 0 */
    uint16_t type;
};

void collections_open(void);
void collections_close(void);

/* The parts of a creation, for a restore: a space unless it exists, and a collection with no
 * members. */
struct space *space_open(tern_collection shape, const tern_type_ *placer);
struct collection *collection_open(uint64_t id, const tern_type_ *type, struct space *space);

struct collection *collection_create(const struct creation *creation);
void collection_destroy(struct collection *collection);

struct collection *collection_search(uint64_t id);

/* Where a collection is cached. It may hold another. */
HOT struct collection **collection_recent(uint64_t id) {
    return &directory.recent[(id >> ID_SHAPE_BITS) % RECENT_COLLECTIONS];
}

/* nullptr if it is destroyed, or not created here yet. */
HOT struct collection *collection_find(uint64_t id) {
    struct collection *recent = *collection_recent(id);
    return likely(recent->id == id) ? recent : collection_search(id);
}

bool collection_is_destroyed(uint64_t id);

/* Keeps a copy of a message until the collection is created, or drops it if that is destroyed. */
void collection_await(uint64_t id, const struct msg *m);

/* Whether this rank has carried out as many changes as a message's sender had. If not, keeps a copy
 * of the message until it has. */
bool collections_caught_up(uint32_t changes, const struct msg *m);

/* The space that a message names. If there is none, deals with it as collection_await does. */
struct space *collection_space_for(const struct msg *m);

/* Gives a grid's index on this rank an object in each of the space's collections. */
void collection_populate(struct space *space, struct key key, uint64_t epoch);

void collection_enrol(struct collection *collection, struct object *object);
void collection_strike(struct collection *collection, struct object *object);

HOT uint64_t collection_last_broadcast(const struct collection *collection) {
    return collection->trimmed + queue_count(&collection->log);
}

/* A share of the weight that a grid, or a commit, hands out. The first n add up to share_total(n).
 */
static inline uint64_t share_total(uint64_t salt, uint64_t count) {
    return scramble(salt + count) - scramble(salt);
}

static inline uint64_t share_of(uint64_t salt, uint64_t position) {
    return share_total(salt + position, 1);
}

#endif
