/* The one form of a message: in queues, in shared memory and in MPI batches. */
#ifndef RUNTIME_TRANSPORT_MESSAGE_H
#define RUNTIME_TRANSPORT_MESSAGE_H

#include "runtime/base/pool.h"
#include "runtime/base/table.h"
#include "runtime/transport/blob.h"

#include <string.h>
#include <tern.h>

enum msg_kind {
    /* Work: may run a handler, and waits during a pause. */
    MSG_SEND,
    MSG_TAGGED,
    MSG_FIRE,
    MSG_INSERT,
    MSG_CATCH_UP,
    MSG_SWEEP,
    /* System: handled on arrival, in the order sent, even during a pause. */
    MSG_MULTICAST,
    MSG_OBJECT,
    MSG_LOCATED,
    MSG_VACATED,
    MSG_REQUEST,
    MSG_ORDER,
    MSG_PARTIAL,
    MSG_TOTAL,
    MSG_DEATH,
    MSG_TASKS,
    MSG_HUNGRY,
    MSG_WHEN_QUIET,
    MSG_CONFIG,
    MSG_LETTER,
    MSG_RESTORE,
    MSG_PAUSE_WANTED,
    MSG_EXIT,
    /* Control: like system messages, but they make no work, so draining doesn't count them.
     * Their `priority` is the world's epoch. */
    MSG_CENSUS,
    MSG_WAVE,
    MSG_WAVE_BACK,
    MSG_PROBE,
    MSG_SUMMARY,
    MSG_PAUSE_SOON,
    MSG_PAUSE_READY,
    MSG_PAUSE_NOW,
    MSG_UP,
    MSG_DOWN,
    MSG_CONTROLLER,
    /* Between processes, whoever is masked. */
    MSG_INVITATION,
    MSG_DESK,
    MSG_FAILED,
    MSG_DIE,
    MSG_FRAGMENT,
    MSG_KINDS,
    MSG_FIRST_SYSTEM = MSG_MULTICAST,
    MSG_FIRST_CONTROL = MSG_CENSUS,
    MSG_FIRST_UNRANKED = MSG_INVITATION
};

enum msg_flag {
    MSG_BLOB = 1,      /* the payload is a struct blob_link */
    MSG_STREAMED = 2,  /* the payload is a size, and that many bytes follow in fragments */
    MSG_FORWARDED = 4, /* its origin didn't know where the target was */
    MSG_DETOUR = 8,    /* it followed one stale location; after another it asks the home */
    MSG_GRANTED =
        16 /* accepted already: an insertion or a location by the home, a request by the root */
};

enum { MSG_TINY = 16 };
enum { MSG_INLINE = 2048, MSG_META = 2048, MSG_LARGEST = 48 + MSG_META + MSG_INLINE };

/* Followed by its kind's own fields, the meta, and then by the payload. */
struct msg {
    uint8_t lap; /* belongs to the ring, and is 0 elsewhere */
    uint8_t kind, flags;
    uint8_t meta; /* in units of 16 bytes */
    uint16_t entry;
    uint16_t size; /* of the payload, or of what stands in for it */
    int32_t origin, priority;
    uint64_t collection;
    struct key key;
};

struct blob_link {
    uint64_t name, size;
};

/* Bytes to send, or received. If `blob` is set they are its first, and sharing it saves a copy. */
struct payload {
    const void *bytes;
    size_t size;
    struct blob *blob;
};

/* A kind's own fields, before they are in a message. */
struct meta {
    const void *bytes;
    size_t size;
};

#define NO_PAYLOAD ((struct payload){nullptr, 0, nullptr})
#define NO_META ((struct meta){nullptr, 0})
#define PAYLOAD_OF(pointer) ((struct payload){(pointer), sizeof *(pointer), nullptr})
#define META_OF(pointer) ((struct meta){(pointer), sizeof *(pointer)})

/* Bytes of large payloads that this rank has copied. */
extern HIDDEN uint64_t msg_copied_bytes;

HOT size_t msg_measure(size_t meta, size_t payload) {
    return sizeof(struct msg) + round_up(meta, 16) + round_up(payload, 16);
}

HOT size_t msg_size(const struct msg *m) {
    return msg_measure(16 * (size_t)m->meta, m->size);
}

HOT const void *msg_meta(const struct msg *m) {
    return m + 1;
}

HOT struct meta msg_whole_meta(const struct msg *m) {
    return (struct meta){m + 1, 16 * (size_t)m->meta};
}

/* The payload of a message that is known to be small. */
HOT const void *msg_inline(const struct msg *m) {
    return (const char *)(m + 1) + 16 * (size_t)m->meta;
}

HOT struct payload msg_payload(const struct msg *m) {
    if (likely(!(m->flags & MSG_BLOB)))
        return (struct payload){msg_inline(m), m->size, nullptr};
    const struct blob_link *link = msg_inline(m);
    struct blob *blob = blob_named(link->name);
    return (struct payload){blob_bytes(blob), link->size, blob};
}

/* The header of a new message like `m`. */
HOT struct msg msg_head(const struct msg *m) {
    struct msg head = *m;
    head.lap = 0;
    head.flags &= (uint8_t)~(MSG_BLOB | MSG_STREAMED);
    return head;
}

HOT bool msg_is_tiny(size_t size) {
    return size >= 4 && size <= MSG_TINY;
}

HOT void msg_copy_tiny(char *to, const char *from, size_t size) {
    if (likely(size >= 8)) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    }
}

HOT void msg_copy_bytes(char *to, const char *from, size_t size) {
    if (msg_is_tiny(size))
        msg_copy_tiny(to, from, size);
    else if (size)
        memcpy(to, from, size);
}

/* Copies word by word, since a wide load of words that were just stored one by one stalls. */
HOT void msg_copy_fresh(char *to, const char *from, size_t size) {
    if (!__builtin_constant_p(size) || size % 8 || size > CACHE_LINE) {
        msg_copy_bytes(to, from, size);
        return;
    }
#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += 8)
        memcpy(to + at, from + at, 8);
}

/* The header goes last, since a ring's reader is watching its cache line; and field by field, for
 * the reason above. */
HOT void msg_write(struct msg *m, struct msg head, struct meta meta, struct payload payload) {
    msg_copy_bytes((char *)(m + 1) + round_up(meta.size, 16), payload.bytes, payload.size);
    msg_copy_fresh((char *)(m + 1), meta.bytes, meta.size);
    m->lap = 0;
    m->kind = head.kind;
    m->flags = head.flags;
    m->meta = (uint8_t)((meta.size + 15) / 16);
    m->entry = head.entry;
    m->size = (uint16_t)payload.size;
    m->origin = head.origin;
    m->priority = head.priority;
    m->collection = head.collection;
    m->key.word[0] = head.key.word[0];
    m->key.word[1] = head.key.word[1];
    m->key.word[2] = head.key.word[2];
}

/* A reference to a blob with the payload's bytes: its own, or a copy. */
struct blob *msg_blob_for(struct payload payload, bool shared);

/* A message that takes over a reference to a blob. */
NEVER_NULL struct msg *msg_new_linked(struct msg head, struct meta meta, struct blob *blob,
                                      size_t size);

HOT struct msg *msg_new(struct msg head, struct meta meta, struct payload payload) {
    if (unlikely(payload.size > MSG_INLINE))
        return msg_new_linked(head, meta, msg_blob_for(payload, false), payload.size);
    struct msg *m = pool_get(msg_measure(meta.size, payload.size));
    msg_write(m, head, meta, payload);
    return m;
}

/* A copy of a message that is only on loan, such as one in a ring. */
NEVER_NULL struct msg *msg_clone(const struct msg *m);

HOT void msg_free(struct msg *m) {
    if (unlikely(m->flags & MSG_BLOB))
        blob_release(msg_payload(m).blob);
    pool_put(m, msg_size(m));
}

/* Room to build a payload in. A small one lies in `spare`; end with payload_release. */
struct payload_spare {
    alignas(16) char bytes[MSG_INLINE];
};
char *payload_build(struct payload *payload, size_t size, bool shared, struct payload_spare *spare);

static inline void payload_release(struct payload payload) {
    if (payload.blob)
        blob_release(payload.blob);
}

#endif
