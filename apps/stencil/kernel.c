#include "kernel.h"

#include "common/memory.h"
#include "common/result.h"

#include <math.h>
#include <string.h>

static constexpr int64_t R = STENCIL_RADIUS;

const int stencil_offset[STENCIL_SIDES][2] = {{-1, 0}, {0, -1}, {0, 1}, {1, 0}};

static int64_t length(app_range range) {
    return range.end - range.begin;
}

static bool contains(app_range range, int64_t value) {
    return value >= range.begin && value < range.end;
}

static app_range overlap(app_range a, app_range b) {
    return (app_range){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

/* The part of a range that is at least a radius from the edges of the grid. */
static app_range interior(app_range range, int64_t size) {
    return overlap(range, (app_range){R, size - R});
}

static int64_t in_stride(const struct stencil_block *block) {
    return length(block->y) + 2 * R;
}

/* Both take the coordinates of the whole grid. */
static double *in_at(const struct stencil_block *block, int64_t x, int64_t y) {
    return &block->in[(x - block->x.begin + R) * in_stride(block) + (y - block->y.begin + R)];
}

static double *out_at(const struct stencil_block *block, int64_t x, int64_t y) {
    return &block->out[(x - block->x.begin) * length(block->y) + (y - block->y.begin)];
}

size_t stencil_in_count(const struct stencil_block *block) {
    return (size_t)((length(block->x) + 2 * R) * in_stride(block));
}

size_t stencil_out_count(const struct stencil_block *block) {
    return (size_t)(length(block->x) * length(block->y));
}

struct stencil_block stencil_create(const struct stencil_problem *problem, int64_t i, int64_t j) {
    struct stencil_block block = {
        .size = problem->size,
        .x = app_share(problem->size, problem->blocks[0], i),
        .y = app_share(problem->size, problem->blocks[1], j),
    };
    block.in = app_allocate(stencil_in_count(&block), sizeof *block.in);
    block.out = app_allocate(stencil_out_count(&block), sizeof *block.out);
    for (int64_t x = block.x.begin; x < block.x.end; x++)
        for (int64_t y = block.y.begin; y < block.y.end; y++)
            *in_at(&block, x, y) = (double)(x + y);
    return block;
}

/* The radius-deep strip at the low (-1) or high (1) end of a range, or all of it (0). */
static app_range end_of(app_range range, int end) {
    return (app_range){end > 0 ? range.end - R : range.begin,
                       end < 0 ? range.begin + R : range.end};
}

/* The block's own points along a side, moved `shift` points outwards. */
struct strip {
    app_range x, y;
};

static struct strip strip_at(const struct stencil_block *block, enum stencil_side side,
                             int64_t shift) {
    const int dx = stencil_offset[side][0];
    const int dy = stencil_offset[side][1];
    const app_range x = end_of(block->x, dx);
    const app_range y = end_of(block->y, dy);
    return (struct strip){{x.begin + dx * shift, x.end + dx * shift},
                          {y.begin + dy * shift, y.end + dy * shift}};
}

size_t stencil_halo_count(const struct stencil_block *block, enum stencil_side side) {
    const struct strip halo = strip_at(block, side, R);
    const app_range grid = {0, block->size};
    if (!contains(grid, halo.x.begin) || !contains(grid, halo.y.begin))
        return 0;
    return (size_t)(length(halo.x) * length(halo.y));
}

static void copy_strip(struct strip strip, double *to, int64_t to_stride, const double *from,
                       int64_t from_stride) {
    const int64_t width = length(strip.y);
    for (int64_t row = 0; row < length(strip.x); row++, to += to_stride, from += from_stride)
        if (width == R) /* a constant size is one move, not a call */
            memcpy(to, from, STENCIL_RADIUS * sizeof *to);
        else
            memcpy(to, from, (size_t)width * sizeof *to);
}

void stencil_pack(const struct stencil_block *block, enum stencil_side side, double *halo) {
    const struct strip own = strip_at(block, side, 0);
    copy_strip(own, halo, length(own.y), in_at(block, own.x.begin, own.y.begin), in_stride(block));
}

void stencil_unpack(struct stencil_block *block, enum stencil_side side, const double *halo) {
    const struct strip ghost = strip_at(block, side, R);
    copy_strip(ghost, in_at(block, ghost.x.begin, ghost.y.begin), in_stride(block), halo,
               length(ghost.y));
}

static inline void apply_row(double *restrict out, const double *restrict in, int64_t stride,
                             int64_t count) {
    for (int64_t y = 0; y < count; y++) {
        double sum = out[y];
        for (int64_t d = 1; d <= R; d++)
            sum += 1.0 / (double)(2 * d * R) *
                   ((in[y + d * stride] - in[y - d * stride]) + (in[y + d] - in[y - d]));
        out[y] = sum;
    }
}

static inline void increment_row(double *in, int64_t count) {
    for (int64_t y = 0; y < count; y++)
        in[y] += 1;
}

/* One pass over memory: a row is incremented right after the last row that reads it, while it is
 * still in the cache. So the increments trail by a radius, along y too, where the next tile has yet
 * to read. Halos are left alone, so that a stale one shows. */
APP_VECTORISED static void sweep(const struct stencil_block *block, app_range tile) {
    const app_range rows = interior(block->x, block->size);
    const app_range columns = interior(tile, block->size);
    const app_range trailing = overlap(
        (app_range){tile.begin - R, tile.end - (tile.end < block->y.end ? R : 0)}, block->y);
    for (int64_t x = block->x.begin; x < block->x.end + R; x++) {
        if (contains(rows, x))
            apply_row(out_at(block, x, columns.begin), in_at(block, x, columns.begin),
                      in_stride(block), length(columns));
        if (contains(block->x, x - R))
            increment_row(in_at(block, x - R, trailing.begin), length(trailing));
    }
}

void stencil_step(struct stencil_block *block, int64_t tiles) {
    tiles = tiles < length(block->y) ? tiles : length(block->y);
    for (int64_t i = 0; i < tiles; i++) {
        const app_range tile = app_share(length(block->y), tiles, i);
        sweep(block, (app_range){block->y.begin + tile.begin, block->y.begin + tile.end});
    }
}

/* Each point is checked, since in a mean the errors on the two sides of a stale halo cancel. */
void stencil_tally(const struct stencil_block *block, int64_t steps,
                   uint64_t totals[STENCIL_TOTALS]) {
    const app_range rows = interior(block->x, block->size);
    const app_range columns = interior(block->y, block->size);
    totals[STENCIL_CORRECT] = totals[STENCIL_CHECKSUM] = 0;
    for (int64_t x = block->x.begin; x < block->x.end; x++)
        for (int64_t y = block->y.begin; y < block->y.end; y++) {
            const double point[2] = {*in_at(block, x, y), *out_at(block, x, y)};
            const double out = contains(rows, x) && contains(columns, y) ? 2 * (double)steps : 0;
            totals[STENCIL_CORRECT] +=
                point[0] == (double)(x + y + steps) && fabs(point[1] - out) <= 1e-8;
            totals[STENCIL_CHECKSUM] +=
                app_hash((uint64_t)(x * block->size + y), point, sizeof point);
        }
}

bool stencil_verified(const struct stencil_problem *problem,
                      const uint64_t totals[STENCIL_TOTALS]) {
    return totals[STENCIL_CORRECT] == (uint64_t)(problem->size * problem->size);
}
