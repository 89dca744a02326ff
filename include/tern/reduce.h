/* Reductions over the object's collection. Contributions match by the entry that gets the result,
 * and by tag. Without a tag, each member's n-th contribution for an entry goes to its n-th
 * reduction. Members must agree on the address, the operation and the count. From: handler. */
#ifndef TERN_REDUCE_H
#define TERN_REDUCE_H

#include "callback.h"

typedef struct tern_reducer_ {
    const char *name;
    void (*combine)(void *into, const void *from);
    size_t item_size;
    struct tern_reducer_ *next;
    uint16_t id;
} tern_reducer_;
typedef const tern_reducer_ *tern_op;

/* For int, long and long long, signed or not, float and double; the last three for integers only.
 * They give the same bits on any placement, floating-point sums included. */
#define TERN_SUM (&tern_builtin_ops_[0])
#define TERN_MIN (&tern_builtin_ops_[1])
#define TERN_MAX (&tern_builtin_ops_[2])
#define TERN_AND (&tern_builtin_ops_[3])
#define TERN_OR (&tern_builtin_ops_[4])
#define TERN_XOR (&tern_builtin_ops_[5])

/* Declares `static void name(item *into, const item *from)` as an operation, TERN_OP(name). Items
 * are combined in no set order, so it must be associative and commutative. */
/* clang-format off */
#define TERN_REDUCER(name, item) \
    typedef item tern_item_of_##name; \
    static void name(tern_item_of_##name *, const item *); \
    static void tern_combine_##name(void *into_, const void *from_) { \
        name((tern_item_of_##name *)into_, (const item *)from_); \
    } \
    static tern_reducer_ tern_op_##name = {#name, tern_combine_##name, sizeof(item), NULL, 0}; \
    TERN_AT_LOAD_(name) { tern_register_reducer_(&tern_op_##name); } \
    TERN_ALIGNED_(item)
/* clang-format on */
#define TERN_OP(name) (&tern_op_##name)

/* The result goes to `to`, in any collection. Arrays are reduced item by item. */
#define tern_reduce(entry, to, op, ...) \
    tern_reduce_(TERN_ENTRY_(entry), (to), (op), TERN_PAYLOAD_(MESSAGE, entry, __VA_ARGS__), 1)
#define tern_reduce_array(entry, to, op, items, count) \
    tern_reduce_(TERN_ENTRY_(entry), (to), (op), TERN_PAYLOAD_(ARRAY, entry, items), (count))
#define tern_reduce_signal(entry, to) tern_reduce_(TERN_SIGNAL_ENTRY_(entry), (to), NULL, NULL, 0)

/* The result goes to every member. */
#define tern_allreduce(entry, op, ...) \
    tern_allreduce_(TERN_ENTRY_(entry), (op), TERN_PAYLOAD_(MESSAGE, entry, __VA_ARGS__), 1)
#define tern_allreduce_array(entry, op, items, count) \
    tern_allreduce_(TERN_ENTRY_(entry), (op), TERN_PAYLOAD_(ARRAY, entry, items), (count))
#define tern_barrier(entry) tern_allreduce_(TERN_SIGNAL_ENTRY_(entry), NULL, NULL, 0)

/* The general form: to a callback, under a tag from 0 up, or TERN_NEXT_TAG for the one after the
 * member's highest. A member uses a tag once; in a sparse collection its tags must increase, and
 * stay below 2^48 - 1. */
#define tern_contribute(callback, tag, op, items, count) \
    tern_contribute_among(0, callback, tag, op, items, count)
#define tern_contribute_signal(callback, tag) tern_contribute_signal_among(0, callback, tag)
enum { TERN_NEXT_TAG = -1 };

/* Over a subset: any `members` objects, of any collections, that name the same callback and tag.
 * A tag can be used again once its result has come. The reduction is dropped with its target's
 * collection. */
#define tern_contribute_among(members, callback, tag, op, items, count)                     \
    tern_contribute_((members), (callback), (tag), (op), (items), (count), sizeof *(items), \
                     TERN_NUMBER_(items))
#define tern_contribute_signal_among(members, callback, tag) \
    tern_contribute_((members), (callback), (tag), NULL, NULL, 0, 0, TERN_OPAQUE_)

TERN_API_ const tern_reducer_ tern_builtin_ops_[6];
TERN_API_ void tern_register_reducer_(tern_reducer_ *reducer);
TERN_API_ void tern_reduce_(const tern_entry_ *entry, tern_ref to, tern_op op, const void *items,
                            size_t count);
TERN_API_ void tern_allreduce_(const tern_entry_ *entry, tern_op op, const void *items,
                               size_t count);
TERN_API_ void tern_contribute_(uint64_t members, tern_callback callback, int64_t tag, tern_op op,
                                const void *items, size_t count, size_t item_size,
                                tern_number_ number);

#endif
