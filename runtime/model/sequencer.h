/* The root puts all that concerns a whole collection into one order: its creation, broadcasts,
 * commits and destruction. Ranks send it requests, and it sends orders down the tree. */
#ifndef RUNTIME_MODEL_SEQUENCER_H
#define RUNTIME_MODEL_SEQUENCER_H

#include "runtime/model/object.h"

enum order_kind {
    ORDER_CREATE,
    ORDER_BROADCAST,
    ORDER_RESULT,    /* a broadcast, of a reduction over the same collection */
    ORDER_ROLL_CALL, /* a broadcast that each member answers without running a handler */
    ORDER_COMMIT,
    ORDER_TRIM,
    ORDER_DESTROY,
    ORDER_OUTPUT /* only a request */
};

/* The meta of a request and of an order. */
struct order {
    /* A request: its id. A result: its tag. A roll call: whether it is for a commit. A trim: the
     * last broadcast that every member has run. */
    uint64_t number;
    uint64_t kind;
    /* These travel only where they are needed, so that a signal's order fits one cache line. */
    uint64_t after; /* a request: the id of the same object's previous one, or 0 */
    union {
        struct creation creation;
        struct moment commit;
    };
};

/* The root's state for a collection. */
struct sequence {
    size_t broadcasts, bytes; /* since the last roll call */
    uint64_t roll_call;       /* the number of the latest, until it is answered */
    bool committing;          /* it is for a commit */
    struct moment commit;
    struct queue held; /* requests behind that commit */
};

HOT struct meta sequencer_meta(enum msg_kind in, const struct order *order) {
    return (struct meta){order, order->kind == ORDER_CREATE || order->kind == ORDER_COMMIT
                                    ? sizeof *order
                                : in == MSG_REQUEST ? offsetof(struct order, creation)
                                                    : offsetof(struct order, after)};
}

/* From the running code. The second is for tern_output, which shares the order of requests. */
void sequencer_broadcast(const tern_entry_ *entry, uint64_t collection, struct payload payload);

void sequencer_output(struct payload record);

/* From the runtime, in no order with any object's requests. */
void sequencer_announce(const tern_entry_ *entry, uint64_t collection, struct payload payload);

/* On the root: the result of a reduction is for all its members; all have answered a roll call. */
void sequencer_result(struct collection *collection, uint16_t entry, uint64_t tag,
                      struct payload payload);
void sequencer_roll_called(struct collection *collection, uint64_t number);

/* On the root: gives a new collection its sequence and its ledger. */
void sequencer_adopt(struct collection *collection);

void sequencer_receive_request(const struct msg *m);
void sequencer_receive_order(const struct msg *m);

void sequence_free(struct sequence *sequence);
void sequencer_close(void);

#endif
