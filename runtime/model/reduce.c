/* The program's contributions, each given its tag from the object's place. */
#include "runtime/model/partial.h"
#include "runtime/model/send.h"

#include <inttypes.h>

HOT void contribute(const tern_entry_ *entry, const tern_ref *to, uint64_t members, int64_t tag,
                    tern_op op, const void *items, size_t count) {
    struct object *object = rt.object;
    struct terms terms = {*to,
                          members ? 0 : object->collection->id,
                          members,
                          (uint64_t)tag,
                          count,
                          entry->id,
                          op ? op->id : NO_OP};
    uint64_t follows = 0;
    (void)handler_payload(entry, items, count);
    if (unlikely(!id_serial(to->collection_)))
        send_require_address(entry, to->collection_);
    if (!members) {
        struct place *place = object_place(object, entry->id);
        if (tag == TERN_NEXT_TAG)
            terms.tag = place->next;
        if (tag == TERN_NEXT_TAG || !object->collection->slots)
            follows = place->next;
        if (unlikely(terms.tag < follows))
            fail("tag %" PRId64 " for %s comes after tag %" PRIu64
                 "; in a sparse collection, a member's tags must increase",
                 tag, entry->name, follows - 1);
        if (unlikely(terms.tag >= PLACE_LAST && !object->collection->slots))
            fail("tag %" PRIu64
                 " for %s is too large; in a sparse collection, tags stay below 2^48 - 1",
                 terms.tag, entry->name);
        place->next = MAX_OF(place->next, terms.tag + 1);
    }
    partial_contribute(object, &terms, follows, items);
}

void tern_reduce_(const tern_entry_ *entry, tern_ref to, tern_op op, const void *items,
                  size_t count) {
    require_context("tern_reduce", IN_HANDLER);
    contribute(entry, &to, 0, TERN_NEXT_TAG, op, items, count);
}

void tern_allreduce_(const tern_entry_ *entry, tern_op op, const void *items, size_t count) {
    require_context("tern_allreduce", IN_HANDLER);
    object_require_entry(entry, rt.object->collection);
    tern_reduce_(entry, tern_all(tern_own_collection()), op, items, count);
}

void tern_contribute_(uint64_t members, tern_callback callback, int64_t tag, tern_op op,
                      const void *items, size_t count, size_t item_size, tern_number_ number) {
    require_context("tern_contribute", IN_HANDLER);
    if (tag < (members ? 0 : TERN_NEXT_TAG))
        fail("tern_contribute: the tag is %" PRId64 ", and must be 0 or more", tag);
    if (members > INT64_MAX)
        fail("tern_contribute_among: the number of members is negative");
    contribute(send_callback_entry(&callback, count, item_size, number), &callback.to_, members,
               tag, op, items, count);
}
