/* The stencil on one block of the grid, with no messages in it. */
#ifndef STENCIL_KERNEL_H
#define STENCIL_KERNEL_H

#include "common/grid.h"
#include "problem.h"

#include <stddef.h>

/* In the order of the neighbours' indices, which is the order that a gather delivers in. */
enum stencil_side { STENCIL_LOW_X, STENCIL_LOW_Y, STENCIL_HIGH_Y, STENCIL_HIGH_X, STENCIL_SIDES };

/* From a block's index to that of its neighbour on each side. */
extern const int stencil_offset[STENCIL_SIDES][2];

/* Points of equal x form a row, and are contiguous. */
struct stencil_block {
    int64_t size; /* of the whole grid */
    app_range x, y;
    double *in; /* with a halo all round */
    double *out;
};

/* The block of this index in its initial state. Its arrays come from malloc. */
struct stencil_block stencil_create(const struct stencil_problem *problem, int64_t i, int64_t j);
size_t stencil_in_count(const struct stencil_block *block);
size_t stencil_out_count(const struct stencil_block *block);

/* How many values cross a side each way in a step: 0 at the edge of the grid. */
size_t stencil_halo_count(const struct stencil_block *block, enum stencil_side side);

/* Copies out what the neighbour on a side needs, and copies in what it sent. */
void stencil_pack(const struct stencil_block *block, enum stencil_side side, double *halo);
void stencil_unpack(struct stencil_block *block, enum stencil_side side, const double *halo);

/* Adds the stencil of `in` to `out`, then 1 to `in`. The halos must be fresh. It sweeps the block
 * in so many tiles of shorter rows, which changes what stays in the cache, and not the result. */
void stencil_step(struct stencil_block *block, int64_t tiles);

/* What to sum over the blocks at the end: the points that match the analytic solution, and the
 * checksum. */
enum { STENCIL_CORRECT, STENCIL_CHECKSUM, STENCIL_TOTALS };
void stencil_tally(const struct stencil_block *block, int64_t steps,
                   uint64_t totals[STENCIL_TOTALS]);
bool stencil_verified(const struct stencil_problem *problem, const uint64_t totals[STENCIL_TOTALS]);

#endif
