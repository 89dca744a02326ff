/* Contributions on their way to the ledger. Each rank combines its members' and its children's.
 *
 * The ledger alone decides when a reduction is complete, so a partial result may be sent at any
 * time, and in any number of pieces. Counting members here only saves messages. */
#ifndef RUNTIME_MODEL_PARTIAL_H
#define RUNTIME_MODEL_PARTIAL_H

#include "runtime/model/object.h"
#include "runtime/model/tally.h"

/* Partial results that hold something. */
extern HIDDEN size_t partials_unsent;

void partial_contribute(const struct object *object, const struct terms *terms, uint64_t follows,
                        const void *items);

/* Opens a reduction in the ledger with no contribution. */
void partial_send_nothing(const struct terms *terms);

void partial_receive(const struct msg *m);
void partial_receive_census(const struct msg *m);

/* Sends what this rank holds. Unless `all`, a rank with children waits on for them. */
void partials_flush(bool all);

/* Sends what has stopped growing, and tells the parent of changed counts of members. */
void partials_tick(void);

void partials_drop(struct collection *collection);
void partials_close(void);

#endif
