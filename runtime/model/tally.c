#include "runtime/model/tally.h"

#include "runtime/post.h"
#include "runtime/registry.h"

#include <inttypes.h>

static size_t data_size(const struct tally *tally) {
    return tally->terms.count * tally->operation.width;
}

void tally_open(struct tally *tally, const struct terms *terms) {
    const tern_entry_ *entry = registry.entries[terms->entry];
    const tern_op op = registry.ops[terms->op];
    /* Field by field: a wide load of what was just stored in pieces stalls. */
    tally->terms = (struct terms){address_make(terms->to.collection_, address_key(terms->to)),
                                  terms->collection,
                                  terms->members,
                                  terms->tag,
                                  terms->count,
                                  terms->entry,
                                  terms->op};
    tally->weight = tally->contributions = tally->follows = 0;
    tally->data = nullptr;
    operation_set(&tally->operation, op, entry ? entry->number : TERN_UNSIGNED_,
                  entry ? entry->item_size : sizeof(uint64_t));
    const char *objection = operation_objection(&tally->operation);
    if (objection) {
        struct text name = {};
        tally_describe(&name, terms);
        fail("%s can't use %s: %s", name.chars, op ? op->name : "NULL", objection);
    }
}

void tally_make_room(struct tally *tally) {
    if (data_size(tally))
        tally->data = pool_get(data_size(tally));
}

void tally_close(struct tally *tally) {
    if (tally->data)
        pool_put(tally->data, data_size(tally));
    tally->data = nullptr;
}

void tally_describe(struct text *text, const struct terms *terms) {
    if (terms->entry == NO_ENTRY)
        text_add(text, "the roll call after broadcast %" PRIu64, terms->tag);
    else
        text_add(text, "the reduction for %s with tag %" PRIu64,
                 registry.entries[terms->entry]->name, terms->tag);
}

void tally_refuse(const struct terms *a, const struct terms *b) {
    struct text name = {};
    tally_describe(&name, a);
    fail("the contributions to %s differ in their %s", name.chars,
         a->op != b->op             ? "operation"
         : a->count != b->count     ? "count of items"
         : a->members != b->members ? "number of members"
                                    : "target");
}

int tally_collector(const struct terms *terms) {
    if (terms->collection || terms->to.collection_ & ADDRESS_ALL)
        return ROOT;
    const uint64_t ranks = (uint64_t)world.ranks;
    const tern_collection target = tern_collection_of(terms->to);
    return (int)(id_is_dense(target.id_) ? terms->to.key_[0] * ranks / address_grid_size(&target)
                                         : key_hash(address_key(terms->to)) % ranks);
}

HOT void ship(struct tally *tally, enum msg_kind kind, int rank, bool restored) {
    const struct terms *terms = &tally->terms;
    const struct shipment shipment = {terms->collection, terms->members, terms->tag,
                                      terms->count,      tally->weight,  tally->contributions,
                                      tally->follows,    terms->op,      restored};
    const struct msg head = {.kind = (uint8_t)kind,
                             .entry = terms->entry,
                             .collection = terms->to.collection_,
                             .key = address_key(terms->to)};
    post_quickly(
        rank, head, META_OF(&shipment),
        (struct payload){tally->data, tally->contributions ? data_size(tally) : 0, nullptr});
    tally->weight = tally->contributions = 0;
    tally_close(tally);
}

void tally_send(struct tally *tally, enum msg_kind kind, int rank) {
    ship(tally, kind, rank, false);
}

void tally_send_restored(struct tally *tally) {
    ship(tally, MSG_TOTAL, tally_collector(&tally->terms), true);
}

/* Each may be in range, but their counts or their sums could overflow together. */
[[noreturn]] static COLD void refuse_twin(const struct terms *terms) {
    struct text name = {};
    tally_describe(&name, terms);
    fail("the checkpoint is malformed: %s is there twice", name.chars);
}

void tally_merge(struct tally *tally, const struct msg *m) {
    const struct shipment *shipment = msg_meta(m);
    const struct terms terms = tally_terms_of(m);
    tally_require_terms(tally, &terms);
    if (unlikely(shipment->restored && tally->contributions))
        refuse_twin(&terms);
    if (shipment->contributions && !tally->contributions)
        tally_make_room(tally);
    if (shipment->contributions)
        operation_merge(&tally->operation, tally->data, msg_payload(m).bytes, terms.count,
                        !tally->contributions);
    tally->weight += shipment->weight;
    tally->contributions += shipment->contributions;
    tally->follows = MAX_OF(tally->follows, shipment->follows);
}
