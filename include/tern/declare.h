/* The machinery behind TERN_OBJECT. Nothing here is for programs. */
#ifndef TERN_DECLARE_H
#define TERN_DECLARE_H

#include "archive.h"

struct tern_ref;

typedef enum tern_kind_ {
    TERN_SIGNAL_,
    TERN_MESSAGE_,
    TERN_ARRAY_,
    TERN_GATHER_,
    TERN_GATHER_ARRAYS_,
    TERN_TASK_
} tern_kind_;

typedef void tern_invoke_(void *self, const void *items, size_t count, const size_t *counts);

typedef struct tern_type_ {
    const char *name;
    size_t size;
    uint32_t version;
    void (*serialise)(void *self, tern_archive *archive);
    void (*restored)(void *self);
    void (*destroy)(void *self);
    int (*place)(struct tern_ref object, int ranks);
    struct tern_type_ *next;
    uint16_t id;
} tern_type_;

typedef struct tern_entry_ {
    const char *name;
    const tern_type_ *type;
    tern_invoke_ *invoke;
    size_t item_size;
    tern_kind_ kind;
    tern_number_ number;
    struct tern_entry_ *next;
    uint16_t id;
} tern_entry_;

TERN_API_ void tern_register_type_(tern_type_ *type, const char *name, size_t size,
                                   void (*serialise)(void *, tern_archive *));
TERN_API_ void tern_register_entry_(tern_entry_ *entry, const char *name, const tern_type_ *type,
                                    tern_invoke_ *invoke, tern_kind_ kind, size_t item_size,
                                    tern_number_ number);

/* clang-format off */

/* Turns each X(KIND, name, ...) of a list into PASS##KIND(type, name, ...). The parentheses are
 * held back for one scan, which lets the type's name in among the list's own arguments. */
#define TERN_EACH_(list, pass, type) \
    TERN_SCAN_(list(TERN_ROW_ TERN_OPEN_ TERN_NOTHING_()(pass, type) TERN_CLOSE_))
#define TERN_ROW_(pass, type, kind, ...) pass##kind##_(type, __VA_ARGS__)
#define TERN_SCAN_(...) __VA_ARGS__
#define TERN_OPEN_(pass, type) (pass, type,
#define TERN_CLOSE_(...) __VA_ARGS__)
#define TERN_NOTHING_()

/* Pass 1, what senders need. An entry used as the wrong kind is an unknown name that says so. */
#define TERN_EXTERN_(name, kind, item) \
    extern tern_entry_ tern_entry_##name; \
    typedef item tern_##kind##_entry_##name; \
    TERN_ALIGNED_(item);
#define TERN_DECLARE_SIGNAL_(t, name) TERN_EXTERN_(name, SIGNAL, char)
#define TERN_DECLARE_MESSAGE_(t, name, item) TERN_EXTERN_(name, MESSAGE, item)
#define TERN_DECLARE_ARRAY_(t, name, item) TERN_EXTERN_(name, ARRAY, item)
#define TERN_DECLARE_GATHER_(t, name, item) TERN_EXTERN_(name, GATHER, item)
#define TERN_DECLARE_GATHER_ARRAYS_(t, name, item) TERN_EXTERN_(name, GATHER_ARRAYS, item)
#define TERN_DECLARE_RESTORED_(t, name)
#define TERN_DECLARE_DESTROY_(t, name)
#define TERN_DECLARE_PLACE_(t, name)
#define TERN_DECLARE_VERSION_(t, number)

/* Pass 2, each handler's prototype and the adaptor through which Tern calls it. */
#define TERN_ADAPTOR_(name, parameters, arguments) \
    static void name parameters; \
    tern_entry_ tern_entry_##name; \
    static void tern_invoke_##name(void *self_, const void *items_, size_t count_, \
                                   const size_t *counts_) { \
        (void)self_, (void)items_, (void)count_, (void)counts_; \
        name arguments; \
    }
#define TERN_HOOK_(t, name) \
    static void name(struct t *); \
    static void tern_invoke_##name(void *self_) { name((struct t *)self_); }
#define TERN_DEFINE_SIGNAL_(t, name) TERN_ADAPTOR_(name, (struct t *), ((struct t *)self_))
#define TERN_DEFINE_MESSAGE_(t, name, item) \
    TERN_ADAPTOR_(name, (struct t *, const item *), ((struct t *)self_, (const item *)items_))
#define TERN_DEFINE_ARRAY_(t, name, item) \
    TERN_ADAPTOR_(name, (struct t *, const item *, size_t), \
                  ((struct t *)self_, (const item *)items_, count_))
#define TERN_DEFINE_GATHER_(t, name, item) \
    TERN_ADAPTOR_(name, (struct t *, const item *const *, size_t), \
                  ((struct t *)self_, (const item *const *)items_, count_))
#define TERN_DEFINE_GATHER_ARRAYS_(t, name, item) \
    TERN_ADAPTOR_(name, (struct t *, const item *const *, const size_t *, size_t), \
                  ((struct t *)self_, (const item *const *)items_, counts_, count_))
#define TERN_DEFINE_RESTORED_(t, name) TERN_HOOK_(t, name)
#define TERN_DEFINE_DESTROY_(t, name) TERN_HOOK_(t, name)
#define TERN_DEFINE_PLACE_(t, name) static int name(struct tern_ref, int);
#define TERN_DEFINE_VERSION_(t, number)

/* Pass 3, the statements that register them. */
#define TERN_ENLIST_(owner, name, kind, item) \
    tern_register_entry_(&tern_entry_##name, #name, owner, tern_invoke_##name, kind, \
                         sizeof(item), TERN_NUMBER_((const item *)0));
#define TERN_ENLIST_SIGNAL_(t, name) \
    tern_register_entry_(&tern_entry_##name, #name, &tern_type_##t, tern_invoke_##name, \
                         TERN_SIGNAL_, 0, TERN_OPAQUE_);
#define TERN_ENLIST_MESSAGE_(t, name, item) TERN_ENLIST_(&tern_type_##t, name, TERN_MESSAGE_, item)
#define TERN_ENLIST_ARRAY_(t, name, item) TERN_ENLIST_(&tern_type_##t, name, TERN_ARRAY_, item)
#define TERN_ENLIST_GATHER_(t, name, item) TERN_ENLIST_(&tern_type_##t, name, TERN_GATHER_, item)
#define TERN_ENLIST_GATHER_ARRAYS_(t, name, item) \
    TERN_ENLIST_(&tern_type_##t, name, TERN_GATHER_ARRAYS_, item)
#define TERN_ENLIST_RESTORED_(t, name) tern_type_##t.restored = tern_invoke_##name;
#define TERN_ENLIST_DESTROY_(t, name) tern_type_##t.destroy = tern_invoke_##name;
#define TERN_ENLIST_PLACE_(t, name) tern_type_##t.place = name;
#define TERN_ENLIST_VERSION_(t, number) tern_type_##t.version = (number);

/* The entry and the payload of a call, both checked against the entry's declaration. */
#define TERN_ENTRY_(name) (&tern_entry_##name)
#define TERN_SIGNAL_ENTRY_(name) (TERN_ENTRY_(name) + 0 * sizeof(tern_SIGNAL_entry_##name))
#define TERN_PAYLOAD_(kind, name, ...) TERN_TYPED_(tern_##kind##_entry_##name, __VA_ARGS__)

/* clang-format on */

#endif
