/* Messages. A send never blocks, and the payload is the caller's again when it returns. Each
 * message runs exactly once; messages may overtake each other, and broadcasts.
 * From: start, handler, task, unless a call says otherwise. */
#ifndef TERN_SEND_H
#define TERN_SEND_H

#include "collection.h"

/* To a SIGNAL, a MESSAGE and an ARRAY entry. With tern_all as the address they broadcast: one
 * sender's broadcasts reach each member in the order sent. */
#define tern_signal(entry, to) tern_send_(TERN_SIGNAL_ENTRY_(entry), (to), NULL, 0)
#define tern_send(entry, to, ...) \
    tern_send_(TERN_ENTRY_(entry), (to), TERN_PAYLOAD_(MESSAGE, entry, __VA_ARGS__), 1)
#define tern_send_array(entry, to, items, count) \
    tern_send_(TERN_ENTRY_(entry), (to), TERN_PAYLOAD_(ARRAY, entry, items), (count))

/* To a GATHER and a GATHER_ARRAYS entry. The message waits at its target for tern_expect.
 * From: start, handler. */
#define tern_send_tagged(entry, to, tag, ...) \
    tern_send_tagged_(TERN_ENTRY_(entry), (to), (tag), TERN_PAYLOAD_(GATHER, entry, __VA_ARGS__), 1)
#define tern_send_tagged_array(entry, to, tag, items, count)                                       \
    tern_send_tagged_(TERN_ENTRY_(entry), (to), (tag), TERN_PAYLOAD_(GATHER_ARRAYS, entry, items), \
                      (count))

/* Runs a gather entry of the object once, when `count` messages with this tag are there. They come
 * ordered by their sender's index, then as sent; equal indices of two collections that tasks
 * created come in no set order. More than `count` is an error. From: handler. */
#define tern_expect(entry, tag, count) tern_expect_(TERN_ENTRY_(entry), (tag), (count))

/* To each of `targets` addresses in one collection; the payload crosses to a rank only once. */
#define tern_multicast_signal(entry, to, targets) \
    tern_multicast_(TERN_SIGNAL_ENTRY_(entry), (to), (targets), NULL, 0)
#define tern_multicast(entry, to, targets, ...)          \
    tern_multicast_(TERN_ENTRY_(entry), (to), (targets), \
                    TERN_PAYLOAD_(MESSAGE, entry, __VA_ARGS__), 1)
#define tern_multicast_array(entry, to, targets, items, count)                               \
    tern_multicast_(TERN_ENTRY_(entry), (to), (targets), TERN_PAYLOAD_(ARRAY, entry, items), \
                    (count))

/* Timers: the message or broadcast leaves after at least `seconds`. */
#define tern_signal_after(entry, to, seconds) \
    tern_send_after_(TERN_SIGNAL_ENTRY_(entry), (to), (seconds), NULL, 0)
#define tern_send_after(entry, to, seconds, ...)          \
    tern_send_after_(TERN_ENTRY_(entry), (to), (seconds), \
                     TERN_PAYLOAD_(MESSAGE, entry, __VA_ARGS__), 1)

/* The priority of what the running code sends from here on to single objects, gathers aside. Of
 * the messages waiting on a rank, the highest runs first. Each handler starts at 0. */
TERN_API_ void tern_priority(int32_t priority);

/* Room for `count` items, to build a large payload in place: sending all of it copies nothing on
 * the same host. Don't change it once it is sent. Tern frees it when the running code returns.
 * Sending on the whole of a large payload that was just received copies nothing either. */
#define tern_draft(item, count) ((item *)tern_draft_(sizeof(item), (count)))

TERN_API_ void tern_send_(const tern_entry_ *entry, tern_ref to, const void *items, size_t count);
TERN_API_ void tern_send_tagged_(const tern_entry_ *entry, tern_ref to, int64_t tag,
                                 const void *items, size_t count);
TERN_API_ void tern_expect_(const tern_entry_ *entry, int64_t tag, size_t count);
TERN_API_ void tern_multicast_(const tern_entry_ *entry, const tern_ref *to, size_t targets,
                               const void *items, size_t count);
TERN_API_ void tern_send_after_(const tern_entry_ *entry, tern_ref to, double seconds,
                                const void *items, size_t count);
TERN_API_ void *tern_draft_(size_t item_size, size_t count);

#endif
