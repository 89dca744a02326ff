/* Members coming into and leaving sparse collections.
 *
 * An insertion travels like a message. The home of a free index grants it; where the index is
 * taken it waits for the deletion. So a deletion and an insertion can cross in any order. */
#ifndef RUNTIME_MODEL_INSERTION_H
#define RUNTIME_MODEL_INSERTION_H

#include "runtime/model/object.h"

void insertion_deliver(const struct msg *m);

/* Lets in this rank's insertions from outside, with these places. */
void insertion_commit(struct collection *collection, uint64_t request, struct payload places);

void insertion_delete(struct object *object);

#endif
