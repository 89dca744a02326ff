/* Collections of objects, and addresses. Both are plain values: keep them in objects, payloads and
 * the configuration, and use them as soon as they are returned. Their fields are private. */
#ifndef TERN_COLLECTION_H
#define TERN_COLLECTION_H

#include "declare.h"

enum {
    TERN_MAX_AXES = 6, /* integers in a sparse index; beyond 3, each must fit in 32 bits */
    TERN_MAX_KEY = 24  /* bytes in an opaque key */
};

typedef struct tern_collection {
    uint64_t id_;
    uint32_t extent_[4];
} tern_collection;

/* One object, or from tern_all every member of a collection. */
typedef struct tern_ref {
    uint64_t collection_;
    uint64_t key_[3];
} tern_ref;

/* Which indices a new collection has. A grid's members are fixed. A sparse one starts empty. */
typedef struct tern_shape {
    tern_collection like_;
} tern_shape;

/* A grid with 1 to 3 extents, of fewer than 2^32 objects. Without a PLACE hook, ranks get
 * contiguous blocks along the first index. */
#define tern_grid(...) TERN_INDEXED_(tern_grid_, __VA_ARGS__)

/* A 1-D grid with one pinned member for each rank that the job has now. */
TERN_API_ tern_shape tern_each_rank(void);

/* Sparse, with indices of 1 to 6 integers, or with opaque keys. Without a PLACE hook, indices are
 * spread by a hash. */
TERN_API_ tern_shape tern_sparse(int axes);
TERN_API_ tern_shape tern_keyed(void);

/* The shape of `other`. Objects of equal index in the two always share a rank. */
TERN_API_ tern_shape tern_beside(tern_collection other);

/* Creates a grid. Each member runs the entry (MESSAGE, SIGNAL or ARRAY) before any other.
 * From: start, handler, task. */
#define tern_create(entry, shape, ...) \
    tern_create_(TERN_ENTRY_(entry), (shape), TERN_PAYLOAD_(MESSAGE, entry, __VA_ARGS__), 1)
#define tern_create_signal(entry, shape) tern_create_(TERN_SIGNAL_ENTRY_(entry), (shape), NULL, 0)
#define tern_create_array(entry, shape, items, count) \
    tern_create_(TERN_ENTRY_(entry), (shape), TERN_PAYLOAD_(ARRAY, entry, items), (count))

/* Creates a sparse collection. From: start, handler, task. */
#define tern_create_empty(type, shape) tern_create_empty_(&tern_type_##type, (shape))

/* Inserts an object into a sparse collection, on `rank` or TERN_ANY_RANK. It runs the entry before
 * any other. Messages for an index wait until it exists. An insertion waits until it is free,
 * and counts as a member meanwhile: reductions and commits wait for it.
 *
 * Inserted by a member, the object inherits that member's place: it gets the broadcasts that the
 * member has yet to get, and belongs to the reductions that the member has yet to contribute to.
 * Inserted from outside, it comes to life at the next tern_commit. From: start, handler, task. */
#define tern_insert(entry, at, rank, ...) \
    tern_insert_(TERN_ENTRY_(entry), (at), (rank), TERN_PAYLOAD_(MESSAGE, entry, __VA_ARGS__), 1)
#define tern_insert_signal(entry, at, rank) \
    tern_insert_(TERN_SIGNAL_ENTRY_(entry), (at), (rank), NULL, 0)
#define tern_insert_array(entry, at, rank, items, count) \
    tern_insert_(TERN_ENTRY_(entry), (at), (rank), TERN_PAYLOAD_(ARRAY, entry, items), (count))
enum { TERN_ANY_RANK = -1 };

/* Admits every insertion from outside that came before this call, whoever made it. It is ordered
 * like a broadcast: newcomers get the caller's later broadcasts and none of its earlier ones. They
 * belong to the reductions that no member has begun when the commit reaches it. An insertion that
 * another object makes while a commit is under way may be admitted by it.
 * From: start, handler, task. */
TERN_API_ void tern_commit(tern_collection collection);

/* Frees a collection and its objects. It is ordered like a broadcast, and takes effect on each rank
 * when it gets there. What the members have not run by then is dropped, as are their unfinished
 * reductions and all messages that come later. From: start, handler, task. */
TERN_API_ void tern_destroy(tern_collection collection);

/* Addresses: by integers; by a key without padding, which counts as filled up with zero bytes;
 * every member; and the member of a tern_each_rank collection that serves this rank. */
#define tern_at(collection, ...) TERN_INDEXED_OF_(tern_at_, collection, __VA_ARGS__)
#define tern_at_key(collection, ...) \
    tern_at_key_((collection), (__VA_ARGS__), sizeof *(__VA_ARGS__))
TERN_API_ tern_ref tern_all(tern_collection collection);
TERN_API_ tern_ref tern_here(tern_collection collection);

/* Reads an address back. */
TERN_API_ int64_t tern_index_of(tern_ref ref, int axis);
TERN_API_ tern_collection tern_collection_of(tern_ref ref);

/* Copies the key of an address into `*key`. */
#define tern_key_of(ref, key) tern_key_of_((ref), (key), sizeof *(key))

/* A grid's extent along an axis. */
TERN_API_ int64_t tern_extent(tern_collection collection, int axis);

TERN_API_ bool tern_same(tern_ref a, tern_ref b);

#define TERN_COUNT_(a, b, c, d, e, f, g, count, ...) count
#define TERN_SIX_(a, b, c, d, e, f, ...) a, b, c, d, e, f
#define TERN_INDICES_(...) \
    TERN_COUNT_(__VA_ARGS__, 7, 6, 5, 4, 3, 2, 1, 0), TERN_SIX_(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define TERN_INDEXED_(function, ...) function(TERN_INDICES_(__VA_ARGS__))
#define TERN_INDEXED_OF_(function, first, ...) function((first), TERN_INDICES_(__VA_ARGS__))

TERN_API_ tern_shape tern_grid_(int count, int64_t i, int64_t j, int64_t k, int64_t l, int64_t m,
                                int64_t n);
TERN_API_ tern_ref tern_at_(tern_collection collection, int count, int64_t i, int64_t j, int64_t k,
                            int64_t l, int64_t m, int64_t n);
TERN_API_ tern_ref tern_at_key_(tern_collection collection, const void *key, size_t size);
TERN_API_ void tern_key_of_(tern_ref ref, void *key, size_t size);
TERN_API_ tern_collection tern_create_(const tern_entry_ *entry, tern_shape shape,
                                       const void *items, size_t count);
TERN_API_ tern_collection tern_create_empty_(const tern_type_ *type, tern_shape shape);
TERN_API_ void tern_insert_(const tern_entry_ *entry, tern_ref at, int rank, const void *items,
                            size_t count);

#endif
