/* --tern-chaos: doing at random all that Tern is allowed to do, to expose a program's bugs. */
#ifndef RUNTIME_CHAOS_H
#define RUNTIME_CHAOS_H

#include "runtime/model/object.h"

void chaos_open(uint64_t seed);
void chaos_close(void);

/* Brings some queued message to the front. */
void chaos_shuffle(struct queue *queue);

/* Whether to leave the transport alone this turn, so that the rank falls behind the others. */
bool chaos_stalls(void);

/* Whether to move an object after its handler, and where: to this rank is a round trip. */
bool chaos_moves(struct object *object, int *rank);

/* If the object has just made such a round trip and lost a value, says so, once for each type. */
void chaos_inspect(struct object *object);

#endif
