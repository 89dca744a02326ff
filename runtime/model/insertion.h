/* Members coming into and leaving sparse collections.
 *
 * An insertion travels like a message. The home of a free index grants it; where the index is
 * taken it waits for the deletion. So a deletion and an insertion can cross in any order. */
#ifndef RUNTIME_MODEL_INSERTION_H
#define RUNTIME_MODEL_INSERTION_H

#include "runtime/model/object.h"

/* The meta of an insertion: what the object inherits. Only the places in use travel. */
struct birthright {
    uint64_t weight, seen, steps, serial;
    uint64_t space, epoch; /* once its home has granted it */
    int32_t rank;
    uint32_t place_count;
    struct place places[MOST_PLACES];
};

/* The meta of an insertion that awaits a commit. */
struct outsider {
    struct moment made;
    int rank;
};

struct meta insertion_meta(const struct birthright *right);

/* An insertion has come and is to be queued. Messages for its index then wait here for it. */
void insertion_expect(const struct msg *m);

void insertion_deliver(const struct msg *m);

/* Lets in this rank's insertions from outside, with these places. */
void insertion_commit(struct collection *collection, struct moment called, struct payload places);

void insertion_delete(struct object *object);

#endif
