/* The arithmetic of reductions. */
#ifndef RUNTIME_MODEL_OPERATION_H
#define RUNTIME_MODEL_OPERATION_H

#include <tern.h>

/* An operation on one type of item. What it accumulates may be wider than the item. */
struct operation {
    tern_op op; /* nullptr if there is nothing to combine */
    tern_number_ number;
    size_t item_size, width;
};

void operation_set(struct operation *operation, tern_op op, tern_number_ number, size_t item_size);

/* Why the operation doesn't suit its items, or nullptr. */
const char *operation_objection(const struct operation *operation);

/* Whether accumulators from outside the process could have come from items. */
bool operation_is_sound(const struct operation *operation, const void *accumulators, size_t count);

/* Each works on `count` accumulators. With `first`, they hold nothing yet. */
void operation_add(const struct operation *operation, void *into, const void *items, size_t count,
                   bool first);
void operation_merge(const struct operation *operation, void *into, const void *from, size_t count,
                     bool first);
void operation_finish(const struct operation *operation, void *items, const void *from,
                      size_t count);

#endif
