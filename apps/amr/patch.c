#include "patch.h"

#include <math.h>
#include <string.h>

enum { HALF = CELLS / 2 };

void patch_sample(struct patch *patch, struct node node, const struct disc *disc) {
    double offset[AXES][CELLS];
    for (int axis = 0; axis < AXES; axis++)
        for (int i = 0; i < CELLS; i++)
            offset[axis][i] = remainder(
                (node.at[axis] + (i + 0.5) / CELLS) * node_width(node) - disc->centre[axis], 1);
    for (int x = 0; x < CELLS; x++)
        for (int y = 0; y < CELLS; y++) {
            const double outside = hypot(offset[0][x], offset[1][y]) - disc->radius;
            patch->cell[x][y] = (1 - tanh(outside / disc->rim_width)) / 2;
        }
}

double patch_mass(const struct patch *patch, struct node node) {
    double sum = 0;
    for (int x = 0; x < CELLS; x++)
        for (int y = 0; y < CELLS; y++)
            sum += patch->cell[x][y];
    return sum * node_width(node) * node_width(node) / (CELLS * CELLS);
}

double patch_error(const struct patch *patch, struct node node, const struct disc *disc) {
    struct patch error;
    patch_sample(&error, node, disc);
    for (int x = 0; x < CELLS; x++)
        for (int y = 0; y < CELLS; y++)
            error.cell[x][y] = fabs(error.cell[x][y] - patch->cell[x][y]);
    return patch_mass(&error, node);
}

/* Unlike fmin and fmax, these vectorise. */
static double least(double a, double b) {
    return a < b ? a : b;
}

static double most(double a, double b) {
    return a > b ? a : b;
}

double patch_range(const struct patch *patch) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int x = 0; x < CELLS; x++)
        for (int y = 0; y < CELLS; y++) {
            low = least(low, patch->cell[x][y]);
            high = most(high, patch->cell[x][y]);
        }
    return high - low;
}

struct row patch_edge(const struct patch *patch, int end) {
    struct row row;
    memcpy(row.value, patch->cell[end == LOW ? 0 : CELLS - 1], sizeof row.value);
    return row;
}

/* Roe's superbee limiter: it makes no new extremes, and a front doesn't widen with time. */
static double limited_slope(double behind, double ahead) {
    const double small = least(fabs(behind), fabs(ahead));
    const double large = most(fabs(behind), fabs(ahead));
    return (copysign(0.5, behind) + copysign(0.5, ahead)) * least(2 * small, large);
}

/* The mean value, over the step, at the high face of each cell in row i. */
static struct row face_values(const struct patch *patch, const struct row ghosts[2], int i,
                              double courant) {
    const double *behind = i > 0 ? patch->cell[i - 1] : ghosts[LOW].value;
    const double *here = patch->cell[i];
    const double *ahead = i < CELLS - 1 ? patch->cell[i + 1] : ghosts[HIGH].value;
    struct row face;
    for (int j = 0; j < CELLS; j++)
        face.value[j] =
            here[j] + (1 - courant) / 2 * limited_slope(here[j] - behind[j], ahead[j] - here[j]);
    return face;
}

struct row patch_outflow(const struct patch *patch, const struct row ghosts[2], double courant) {
    return face_values(patch, ghosts, CELLS - 1, courant);
}

/* Values that decay to subnormal numbers would slow the arithmetic a hundredfold. */
static double flushed(double value) {
    return fabs(value) < 1e-100 ? 0 : value;
}

void patch_sweep(struct patch *patch, const struct row ghosts[2], const struct row *inflow,
                 double courant) {
    struct patch next;
    struct row in = *inflow;
    for (int i = 0; i < CELLS; i++) {
        const struct row out = face_values(patch, ghosts, i, courant);
        for (int j = 0; j < CELLS; j++)
            next.cell[j][i] = flushed(patch->cell[i][j] + courant * (in.value[j] - out.value[j]));
        in = out;
    }
    *patch = next;
}

void row_resample(struct row *row, struct node to, const struct row *source, struct node from,
                  int side) {
    if (from.level == to.level) {
        *row = *source;
    } else if (from.level < to.level) {
        const int start = HALF * node_half_of_side(to, side);
        for (int i = 0; i < CELLS; i++)
            row->value[i] = source->value[start + i / 2];
    } else {
        const int start = HALF * node_half_of_side(from, side);
        for (int i = 0; i < CELLS; i += 2)
            row->value[start + i / 2] = (source->value[i] + source->value[i + 1]) / 2;
    }
}

void patch_split(struct patch *patch, const struct patch *parent, struct node child) {
    const int x0 = HALF * node_half(child, 0);
    const int y0 = HALF * node_half(child, 1);
    for (int x = 0; x < CELLS; x++)
        for (int y = 0; y < CELLS; y++)
            patch->cell[x][y] = parent->cell[x0 + x / 2][y0 + y / 2];
}

void patch_merge(struct patch *parent, const struct patch *patch, struct node child) {
    const int x0 = HALF * node_half(child, 0);
    const int y0 = HALF * node_half(child, 1);
    for (int x = 0; x < CELLS; x += 2)
        for (int y = 0; y < CELLS; y += 2)
            parent->cell[x0 + x / 2][y0 + y / 2] =
                (patch->cell[x][y] + patch->cell[x][y + 1] + patch->cell[x + 1][y] +
                 patch->cell[x + 1][y + 1]) /
                4;
}
