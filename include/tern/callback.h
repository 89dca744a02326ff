/* Callbacks: an entry and an address as one plain value, for code that doesn't know whom it
 * answers. Their payloads are checked when they are called. From: start, handler, task. */
#ifndef TERN_CALLBACK_H
#define TERN_CALLBACK_H

#include "collection.h"

typedef struct tern_callback {
    uint64_t entry_;
    tern_ref to_;
} tern_callback;

/* For a SIGNAL, MESSAGE or ARRAY entry, on one object or on tern_all. */
#define tern_callback_to(entry, to) tern_callback_(TERN_ENTRY_(entry), (to))

#define tern_call_signal(callback) tern_call_((callback), NULL, 0, 0, TERN_OPAQUE_)
#define tern_call(callback, ...) tern_call_array(callback, (__VA_ARGS__), 1)
#define tern_call_array(callback, items, count) \
    tern_call_((callback), (items), (count), sizeof *(items), TERN_NUMBER_(items))

/* Calls a SIGNAL callback once, when nothing runs, travels or waits on a timer anywhere. All the
 * callbacks that wait then are called. */
TERN_API_ void tern_when_quiet(tern_callback callback);

TERN_API_ tern_callback tern_callback_(const tern_entry_ *entry, tern_ref to);
TERN_API_ void tern_call_(tern_callback callback, const void *items, size_t count, size_t item_size,
                          tern_number_ number);

#endif
