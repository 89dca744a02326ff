#include "runtime/model/multicast.h"

#include "runtime/model/send.h"

/* The meta of a multicast. The payload holds the program's items, and then the keys. */
struct multicast {
    uint64_t size, targets;
};

struct group {
    int rank;
    VECTOR(struct key) keys;
};

static void fan_out(struct msg head, struct payload payload, const struct key *keys, size_t count) {
    head.kind = MSG_SEND;
    for (size_t i = 0; i < count; i++) {
        head.key = keys[i];
        post(world.rank, head, NO_META, payload);
    }
}

static void send_group(struct msg head, struct payload items, const struct group *group) {
    const struct multicast multicast = {items.size, group->keys.count};
    const size_t keys_at = round_up(items.size, 8);
    const size_t keys_size = group->keys.count * sizeof(struct key);
    struct payload_spare spare;
    struct payload payload;
    char *bytes =
        payload_build(&payload, keys_at + keys_size, transport_shares_with(group->rank), &spare);
    msg_copy_bytes(bytes, items.bytes, items.size);
    msg_copied_bytes += items.size > MSG_INLINE ? items.size : 0;
    memcpy(bytes + keys_at, group->keys.at, keys_size);
    post_to(group->rank, head, META_OF(&multicast), payload);
    payload_release(payload);
}

static struct group *group_for(struct table *groups, int rank) {
    const struct key key = {{(uint64_t)rank}};
    struct group *group = table_get(groups, key).pointer;
    if (!group) {
        group = memory_zeroed(1, sizeof *group);
        group->rank = rank;
        table_point(groups, key, group);
    }
    return group;
}

static void send_by_rank(struct msg head, struct payload items, const struct key *keys,
                         size_t count) {
    struct table groups = {};
    struct group *group = nullptr;
    for (size_t i = 0; i < count; i++) {
        const int rank = send_believed_rank(registry.entries[head.entry], head.collection, keys[i]);
        if (!group || group->rank != rank)
            group = group_for(&groups, rank);
        vector_add(&group->keys, keys[i]);
    }
    /* Where the targets are can't be told yet: the whole list comes back once it can. */
    head.flags = collection_find(head.collection) ? 0 : MSG_DETOUR;
    TABLE_EACH (row, &groups) {
        group = row->value.pointer;
        send_group(head, items, group);
        vector_free(&group->keys);
        free(group);
    }
    table_free(&groups);
}

void multicast_receive(const struct msg *m) {
    const struct multicast *multicast = msg_meta(m);
    struct payload items = msg_payload(m);
    const struct key *keys =
        (const struct key *)((const char *)items.bytes + round_up(multicast->size, 8));
    items.size = multicast->size;
    if (!(m->flags & MSG_DETOUR))
        fan_out(msg_head(m), items, keys, multicast->targets);
    else if (collection_find(m->collection))
        send_by_rank(msg_head(m), items, keys, multicast->targets);
    else
        collection_await(m->collection, m);
}

void tern_multicast_(const tern_entry_ *entry, const tern_ref *to, size_t targets,
                     const void *items, size_t count) {
    require_context("tern_multicast", IN_SENDER);
    const struct payload payload = handler_payload(entry, items, count);
    if (!targets)
        return;
    struct key *keys = memory_zeroed(targets, sizeof *keys);
    for (size_t i = 0; i < targets; i++) {
        if (to[i].collection_ != to[0].collection_ || to[i].collection_ & ADDRESS_ALL)
            fail("tern_multicast: the targets must be single objects of one collection");
        keys[i] = address_key(to[i]);
        telemetry_sent(to[i].collection_, keys[i], payload.size);
    }
    struct msg head = send_head(MSG_MULTICAST, entry, to);
    head.priority = rt.priority;
    send_by_rank(head, payload, keys, targets);
    free(keys);
}
