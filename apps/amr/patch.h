/* The numerics of one block: advection by finite volumes, one axis at a time, with limited slopes.
 * The wind blows towards the high end of both axes. Nothing here calls Tern. */
#ifndef AMR_PATCH_H
#define AMR_PATCH_H

#include "tree.h"

static constexpr int CELLS = 16; /* along a side */

/* Cell averages, indexed [x][y]. A sweep runs along the first index and transposes the result, so
 * that a sweep along x and one along y make a step. */
struct patch {
    double cell[CELLS][CELLS];
};

/* Values along one side of a patch. */
struct row {
    double value[CELLS];
};

/* The exact solution: a disc of 1 in a square of 0, whose rim is the front. */
struct disc {
    double centre[AXES], radius, rim_width;
};

void patch_sample(struct patch *patch, struct node node, const struct disc *disc);

/* Integrals over the patch: of its values, and of their distance from the disc's. */
double patch_mass(const struct patch *patch, struct node node);
double patch_error(const struct patch *patch, struct node node, const struct disc *disc);

/* The highest value less the lowest. */
double patch_range(const struct patch *patch);

/* The outermost cells at one end of the sweep. */
struct row patch_edge(const struct patch *patch, int end);

/* What the wind carries through the high end. `courant` is how many cells it moves in a step. */
struct row patch_outflow(const struct patch *patch, const struct row ghosts[2], double courant);
void patch_sweep(struct patch *patch, const struct row ghosts[2], const struct row *inflow,
                 double courant);

/* Fills the part of `to`'s row that faces its neighbour `from`, by copying, repeating or averaging.
 * Each keeps the integral along the side, so what flows out of one block flows into the next. */
void row_resample(struct row *row, struct node to, const struct row *source, struct node from,
                  int side);

/* From a parent to a child, and from a child to its quarter of the parent. Both keep the mass. */
void patch_split(struct patch *patch, const struct patch *parent, struct node child);
void patch_merge(struct patch *parent, const struct patch *patch, struct node child);

#endif
