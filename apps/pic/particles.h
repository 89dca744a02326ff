/* A tile's particles, as a stack of equal batches. As the load sweeps across the grid, the batches
 * that one tile frees are those that the next one takes, so nothing is copied to grow and a rank
 * touches no new memory. */
#ifndef PIC_PARTICLES_H
#define PIC_PARTICLES_H

#include <tern.h>

/* An id is a birthplace, the same for any tiling: from the lowest bit up the column, the row, and
 * the particle's number within that cell. */
enum { SIDE_BITS = 16, MAX_SIDE = 1U << SIDE_BITS };

/* One particle, as it travels between tiles. Its charge follows from its id. */
struct particle {
    double x, y, vx, vy;
    uint64_t id;
};

enum { BATCH_SIZE = 256 };

/* A structure of arrays, for the vector units. */
struct batch {
    struct batch *below;
    size_t count;
    double x[BATCH_SIZE], y[BATCH_SIZE], vx[BATCH_SIZE], vy[BATCH_SIZE];
    uint64_t id[BATCH_SIZE];
};

/* No batch is empty, and all but the top one are full. All zeros is an empty set. */
struct particles {
    struct batch *top;
    size_t count;
};

static inline struct particle batch_get(const struct batch *batch, size_t i) {
    return (struct particle){batch->x[i], batch->y[i], batch->vx[i], batch->vy[i], batch->id[i]};
}

void particles_add(struct particles *set, const struct particle *added, size_t count);

/* Puts the topmost particle in the place of this one. Frees the top batch if that empties it. */
void particles_remove(struct particles *set, struct batch *batch, size_t i);

void particles_serialise(struct particles *set, tern_archive *archive);
void particles_free(struct particles *set);

#endif
