/* The simulation on one tile, with no messages in it. */
#ifndef PIC_PHYSICS_H
#define PIC_PHYSICS_H

#include "common/grid.h"
#include "particles.h"
#include "problem.h"

/* The cells of a tile. */
struct region {
    app_range x, y;
};

/* The particles that have left a tile for one of its neighbours. */
struct outbox {
    struct particle *particles;
    size_t count, capacity;
};

/* Adds the particles that start in the region. */
void physics_seed(const struct problem *problem, struct region region, struct particles *set);

/* Moves every particle by one step. One that leaves for the tile at offset (dx, dy) is taken from
 * the set and added to outbox[1 + dx][1 + dy]. */
void physics_step(const struct problem *problem, struct region region, struct particles *set,
                  struct outbox outbox[3][3]);

struct census {
    uint64_t count;
    uint64_t ids;       /* the sum of their hashes, which a loss or a duplicate changes */
    uint64_t on_course; /* how many are in the region, and where the analytic solution has them */
    uint64_t checksum;
};

/* Looks at the particles after `steps` steps. */
struct census physics_census(const struct problem *problem, struct region region,
                             const struct particles *set, int64_t steps);

#endif
