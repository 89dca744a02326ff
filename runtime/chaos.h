/* --tern-chaos: doing at random all that Tern is allowed to do, to expose a program's bugs. */
#ifndef RUNTIME_CHAOS_H
#define RUNTIME_CHAOS_H

#include "runtime/model/object.h"

void chaos_open(uint64_t seed);

/* Brings some queued message to the front. */
void chaos_shuffle(struct queue *queue);

/* Whether to leave the transport alone this turn, so that the rank falls behind the others. */
bool chaos_stalls(void);

/* Whether to move an object after its handler, and where: to this rank is a round trip. */
bool chaos_moves(const struct object *object, int *rank);

#endif
