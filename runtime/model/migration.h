/* Moving the objects of one index to another rank, between two of their handlers. */
#ifndef RUNTIME_MODEL_MIGRATION_H
#define RUNTIME_MODEL_MIGRATION_H

#include "runtime/model/object.h"

/* Moves an object with those beside it. To this rank, it is a round trip through the archive. */
void migration_send(struct object *object, int rank);
void migration_receive(const struct msg *m);
void migration_close(void);

#endif
