/* Running a collection's broadcasts on its members here.
 *
 * Every rank logs the broadcasts in one order, and every object counts how many it has run. So an
 * object that moves to a rank that is ahead catches up from the log, and on one that is behind it
 * skips what it has had. */
#ifndef RUNTIME_MODEL_BROADCAST_H
#define RUNTIME_MODEL_BROADCAST_H

#include "runtime/model/object.h"

/* Takes over an order, which becomes the collection's next broadcast. */
void broadcast_append(struct collection *collection, struct msg *order);
void broadcast_trim(struct collection *collection, uint64_t last);

/* Runs the object's next broadcast. Returns whether the object is still here. */
bool broadcast_run_next(struct object *object);

/* Makes an object that is new here catch up soon, if it is behind. */
void broadcast_remind(const struct object *object);

/* Both take over the message, a MSG_SWEEP and a MSG_CATCH_UP. */
void broadcast_sweep(struct msg *token);
void broadcast_catch_up(struct msg *token);

/* On the root: starts the count of the answers, even if there is no member to give one. */
void broadcast_open_roll_call(const struct collection *collection, uint64_t number,
                              bool for_commit);

#endif
