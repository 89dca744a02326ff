#include "runtime/transport/message.h"

static_assert(MSG_LARGEST == sizeof(struct msg) + MSG_META + MSG_INLINE, "the header's size");

uint64_t msg_copied_bytes;

struct blob *msg_blob_for(struct payload payload, bool shared) {
    if (payload.blob)
        return blob_retain(payload.blob);
    struct blob *blob = blob_new(payload.size, shared);
    memory_copy(blob_bytes(blob), payload.bytes, payload.size);
    msg_copied_bytes += payload.size;
    return blob;
}

struct msg *msg_new_linked(struct msg head, struct meta meta, struct blob *blob, size_t size) {
    const struct blob_link link = {blob_name(blob), size};
    struct msg *m = pool_get(msg_measure(meta.size, sizeof link));
    head.flags |= MSG_BLOB;
    msg_write(m, head, meta, PAYLOAD_OF(&link));
    return m;
}

struct msg *msg_clone(const struct msg *m) {
    const size_t size = msg_size(m);
    struct msg *copy = pool_get(size);
    memcpy(copy, m, size);
    copy->lap = 0;
    if (m->flags & MSG_BLOB)
        blob_retain(msg_payload(m).blob);
    return copy;
}

char *payload_build(struct payload *payload, size_t size, bool shared,
                    struct payload_spare *spare) {
    struct blob *blob = size > MSG_INLINE ? blob_new(size, shared) : nullptr;
    char *bytes = blob ? blob_bytes(blob) : spare->bytes;
    *payload = (struct payload){bytes, size, blob};
    return bytes;
}
