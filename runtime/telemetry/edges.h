/* Who sends how much to whom. Sends are sampled, as often as costs next to nothing. */
#ifndef RUNTIME_TELEMETRY_EDGES_H
#define RUNTIME_TELEMETRY_EDGES_H

#include "runtime/model/collection.h"
#include "runtime/telemetry.h"

/* The id that edges and inventories give an index. */
static inline uint64_t edges_id(const struct space *space, uint64_t key_hash) {
    return key_hash ^ space->shape.id_;
}

/* Adjusts the rate of sampling. */
void edges_tick(void);

/* After tracing has been turned on or off. */
void edges_recount(void);

/* The recent traffic a step, to be freed. `steps` have passed since the last call. */
struct load_edge *edges_take(double steps, size_t *count);

void edges_close(void);

#endif
