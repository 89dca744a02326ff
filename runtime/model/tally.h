/* Some of the contributions to one reduction, combined. */
#ifndef RUNTIME_MODEL_TALLY_H
#define RUNTIME_MODEL_TALLY_H

#include "runtime/base/text.h"
#include "runtime/model/address.h"
#include "runtime/model/operation.h"
#include "runtime/transport/message.h"

/* What all contributions to a reduction agree on. */
struct terms {
    tern_ref to;
    uint64_t collection; /* that it is over; 0 for a subset */
    uint64_t members;    /* of a subset */
    uint64_t tag;
    uint64_t count; /* items */
    uint16_t entry; /* NO_ENTRY for a roll call */
    uint16_t op;
};

struct tally {
    struct terms terms;
    struct operation operation;
    uint64_t weight, contributions;
    uint64_t follows; /* one past the tag of the reduction that has to finish first, or 0 */
    char *data;
};

/* The meta of a tally's message, whose header holds the target and the entry. */
struct shipment {
    uint64_t collection, members, tag, count;
    uint64_t weight, contributions, follows;
    uint32_t op, restored;
};

void tally_open(struct tally *tally, const struct terms *terms);
/* For the first contribution. An empty tally holds no memory. */
void tally_make_room(struct tally *tally);
void tally_close(struct tally *tally);

/* Names a reduction in a table. */
HOT struct key tally_key(const struct terms *terms) {
    if (terms->collection)
        return (struct key){{terms->collection, terms->entry, terms->tag}};
    const uint64_t target = key_hash(address_key(terms->to)) & ~(uint64_t)UINT16_MAX;
    return (struct key){{~terms->to.collection_, target | terms->entry, terms->tag}};
}

[[noreturn]] COLD void tally_refuse(const struct terms *a, const struct terms *b);

HOT void tally_require_terms(const struct tally *tally, const struct terms *terms) {
    const struct terms *own = &tally->terms;
    if (unlikely((own->to.collection_ ^ terms->to.collection_) |
                 (own->to.key_[0] ^ terms->to.key_[0]) | (own->to.key_[1] ^ terms->to.key_[1]) |
                 (own->to.key_[2] ^ terms->to.key_[2]) | (own->members ^ terms->members) |
                 (own->count ^ terms->count) | (uint64_t)(own->op ^ terms->op)))
        tally_refuse(own, terms);
}

/* The rank whose ledger has the reduction: the root, or for a subset one that every contributor can
 * work out. */
int tally_collector(const struct terms *terms);

/* Sends a tally to a rank, and empties it. */
void tally_send(struct tally *tally, enum msg_kind kind, int rank);

/* Sends a tally from a checkpoint to its ledger, which refuses a second one for the reduction. */
void tally_send_restored(struct tally *tally);

/* Reads a message that either of those made. */
HOT struct terms tally_terms_of(const struct msg *m) {
    const struct shipment *shipment = msg_meta(m);
    return (struct terms){address_make(m->collection, m->key),
                          shipment->collection,
                          shipment->members,
                          shipment->tag,
                          shipment->count,
                          m->entry,
                          (uint16_t)shipment->op};
}

void tally_merge(struct tally *tally, const struct msg *m);

/* Adds, for instance, "the reduction for decide with tag 3". */
void tally_describe(struct text *text, const struct terms *terms);

#endif
