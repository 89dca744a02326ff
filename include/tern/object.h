/* Declaring a type of object, and what an object can do to itself.
 *
 *     struct cell { double heat; };
 *     #define CELL_ENTRIES(X)  X(SIGNAL, cell_tick)  X(MESSAGE, cell_warm, double)
 *     TERN_OBJECT(cell, CELL_ENTRIES);
 *
 * The same file then defines these static functions, where T is `struct cell`:
 *
 *   always                   void cell_serialise(T *, tern_archive *)
 *   X(SIGNAL, f)             void f(T *)
 *   X(MESSAGE, f, P)         void f(T *, const P *payload)
 *   X(ARRAY, f, P)           void f(T *, const P *items, size_t count)
 *   X(GATHER, f, P)          void f(T *, const P *const payloads[], size_t n)
 *   X(GATHER_ARRAYS, f, P)   void f(T *, const P *const arrays[], const size_t counts[], size_t n)
 *   X(RESTORED, f)           void f(T *), after the object is unpacked
 *   X(DESTROY, f)            void f(T *), before this rank's copy is freed, for whatever reason
 *   X(PLACE, f)              int f(tern_ref, int ranks), the rank where an index starts; pure
 *   X(VERSION, n)            no function; what tern_version gives, 0 by default
 *
 * An object starts zeroed. Payloads hold no pointers, and are valid until the handler returns. */
#ifndef TERN_OBJECT_H
#define TERN_OBJECT_H

#include "collection.h"

#define TERN_OBJECT(type, entries) \
    TERN_DECLARE(type, entries);   \
    TERN_DEFINE(type, entries)

/* For a program of several files: TERN_DECLARE in a header, TERN_DEFINE beside the handlers. */
/* clang-format off */
#define TERN_DECLARE(type, entries) \
    TERN_EACH_(entries, TERN_DECLARE_, type) \
    extern tern_type_ tern_type_##type

#define TERN_DEFINE(type, entries) \
    tern_type_ tern_type_##type; \
    static void type##_serialise(struct type *, tern_archive *); \
    static void tern_serialise_##type(void *self_, tern_archive *archive_) { \
        type##_serialise((struct type *)self_, archive_); \
    } \
    TERN_EACH_(entries, TERN_DEFINE_, type) \
    TERN_AT_LOAD_(type) { \
        tern_register_type_(&tern_type_##type, #type, sizeof(struct type), tern_serialise_##type); \
        TERN_EACH_(entries, TERN_ENLIST_, type) \
    } \
    TERN_ALIGNED_(struct type)
/* clang-format on */

/* The object's address, its collection, and one integer of its index. From: handler, hook. */
TERN_API_ tern_ref tern_self(void);
TERN_API_ tern_collection tern_own_collection(void);
TERN_API_ int64_t tern_index(int axis);

/* The member at these offsets from the object in its grid, which wraps round.
 * From: handler, hook. */
#define tern_near(...) TERN_INDEXED_(tern_near_, __VA_ARGS__)

/* Ends one of the object's iterations, and runs a SIGNAL entry of it next. It is no barrier.
 * Loads are measured by step, and Tern prefers to move objects here. From: handler. */
#define tern_step(entry) tern_step_(TERN_SIGNAL_ENTRY_(entry))

/* Ends an iteration of an object that goes on when its next message comes. From: handler. */
TERN_API_ void tern_mark_step(void);

/* Moves the object, and those beside it, once the handler returns. From: handler. */
TERN_API_ void tern_migrate(int rank);

/* Keeps the balancer and chaos from moving the object, or lets them again. From: handler. */
TERN_API_ void tern_pin(bool pinned);

/* Removes the object from its sparse collection once the handler returns. Reductions to which it
 * hasn't contributed go on without it. From: handler. */
TERN_API_ void tern_delete(void);

/* The state of an object if it is on this rank and has run its first entry, else NULL. Valid
 * until the handler returns. Meant for objects beside this one. From: handler, task. */
#define tern_local(type, ref) ((struct type *)tern_local_(&tern_type_##type, (ref)))

TERN_API_ tern_ref tern_near_(int count, int64_t i, int64_t j, int64_t k, int64_t l, int64_t m,
                              int64_t n);
TERN_API_ void tern_step_(const tern_entry_ *entry);
TERN_API_ void *tern_local_(const tern_type_ *type, tern_ref ref);

#endif
