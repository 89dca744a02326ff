#include "physics.h"

#include "common/app.h"

#include <math.h>
#include <stdlib.h>

void physics_seed(const struct problem *problem, struct region region, struct particles *set) {
    for (int64_t x = region.x.begin; x < region.x.end; x++) {
        struct column column = column_from(&problem->distribution, x, region.y.begin);
        for (int64_t y = region.y.begin; y < region.y.end; y++) {
            const int64_t count = column_next(&column);
            if (count > UINT32_MAX)
                tern_fail("a cell holds fewer than 2^32 particles; raise --grid");
            for (uint64_t number = 0; number < (uint64_t)count; number++) {
                const struct particle born = {
                    .x = (double)x + 0.5,
                    .y = (double)y + 0.5,
                    .vy = (double)problem->move[1],
                    .id = (number * MAX_SIDE + (uint64_t)y) * MAX_SIDE + (uint64_t)x,
                };
                particles_add(set, &born, 1);
            }
        }
    }
}

/* What a step needs, as the types that the loop computes in. */
struct field {
    double side;
    double charge;                   /* of a particle born in an even column */
    double left, right, bottom, top; /* of the tile, plus `side` */
};

struct force {
    double x, y;
};

/* Coulomb's law, for a product of charges and the offset of the particle from a vertex. */
static inline struct force add_force(struct force sum, double charges, double dx, double dy) {
    const double squared = dx * dx + dy * dy;
    const double strength = charges / (squared * sqrt(squared));
    return (struct force){sum.x + strength * dx, sum.y + strength * dy};
}

/* The force from the corners of the particle's cell. Both its own charge and theirs are positive
 * in even columns and negative in odd ones. */
static inline struct force force_at(double x, double y, uint64_t id, double charge) {
    const int32_t column = (int32_t)x;
    const double dx = x - column;
    const double dy = y - (int32_t)y;
    const double left = ((uint32_t)column ^ (uint32_t)id) & 1U ? -charge : charge;
    struct force sum = {0, 0};
    sum = add_force(sum, left, dx, dy);
    sum = add_force(sum, left, dx, dy - 1);
    sum = add_force(sum, -left, dx - 1, dy);
    return add_force(sum, -left, dx - 1, dy - 1);
}

/* The same bits as fmod, for a position from 0 up to three sides. */
static inline double wrap(double position, double side) {
    return position - (position >= side ? side : 0) - (position >= 2 * side ? side : 0);
}

/* -1, 0 or 1 for a position before, within or past a range. */
static inline double offset(double position, double begin, double end) {
    return (position >= end ? 1.0 : 0.0) - (position < begin ? 1.0 : 0.0);
}

/* A batch is moved in slices, so that the loads for the next batch can be spread among them. */
enum { SLICE = 32 };

/* Moves particles `begin` to `end`, and returns a bit for each that left the tile. A heading is
 * 3 dx + dy, for the offset of the tile that the particle lands in. */
APP_VECTORISED static uint32_t push(struct batch *restrict batch, size_t begin, size_t end,
                                    const struct field *restrict field, int32_t *restrict heading) {
    const struct field f = *field;
    for (size_t i = begin; i < end; i++) {
        const struct force force = force_at(batch->x[i], batch->y[i], batch->id[i], f.charge);
        const double x = batch->x[i] + batch->vx[i] + force.x / 2 + f.side;
        const double y = batch->y[i] + batch->vy[i] + force.y / 2 + f.side;
        batch->x[i] = wrap(x, f.side);
        batch->y[i] = wrap(y, f.side);
        batch->vx[i] += force.x;
        batch->vy[i] += force.y;
        heading[i] = (int32_t)(3 * offset(x, f.left, f.right) + offset(y, f.bottom, f.top));
    }
    uint32_t leavers = 0;
    for (uint32_t bit = 0; bit < (uint32_t)(end - begin); bit++)
        leavers |= (uint32_t)(heading[begin + bit] != 0) << bit;
    return leavers;
}

/* The processor can't guess where the next batch lies. */
static inline void prefetch_slice(const struct batch *batch, size_t begin) {
    const size_t per_cache_line = 8;
    for (size_t i = begin; i < begin + SLICE; i += per_cache_line) {
        __builtin_prefetch(&batch->x[i]);
        __builtin_prefetch(&batch->y[i]);
        __builtin_prefetch(&batch->vx[i]);
        __builtin_prefetch(&batch->vy[i]);
        __builtin_prefetch(&batch->id[i]);
    }
}

static void post(struct outbox *outbox, struct particle particle) {
    if (outbox->count == outbox->capacity) {
        outbox->capacity = 2 * outbox->capacity + BATCH_SIZE;
        outbox->particles = reallocarray(outbox->particles, outbox->capacity, sizeof particle);
        if (!outbox->particles)
            tern_fail("out of memory for particles that change tile; lower --particles");
    }
    outbox->particles[outbox->count++] = particle;
}

/* From the top down, so that each hole is filled by a particle that has moved and stays. */
static void step_batch(struct particles *set, struct batch *batch, const struct field *field,
                       struct outbox outbox[3][3]) {
    const struct batch *next = batch->below;
    int32_t heading[BATCH_SIZE];
    for (size_t end = batch->count, begin = 0; end > 0; end = begin) {
        begin = (end - 1) / SLICE * SLICE;
        if (next)
            prefetch_slice(next, begin);
        for (uint32_t leavers = push(batch, begin, end, field, heading); leavers != 0;) {
            const uint32_t highest = 31 - (uint32_t)__builtin_clz(leavers);
            leavers ^= 1U << highest;
            const size_t i = begin + highest;
            const uint32_t box = (uint32_t)(heading[i] + 4);
            post(&outbox[box / 3][box % 3], batch_get(batch, i));
            particles_remove(set, batch, i);
        }
    }
}

void physics_step(const struct problem *problem, struct region region, struct particles *set,
                  struct outbox outbox[3][3]) {
    const double side = (double)problem->side;
    const struct field field = {
        .side = side,
        .charge = (double)problem->move[0] / (2 * M_SQRT2),
        .left = side + (double)region.x.begin,
        .right = side + (double)region.x.end,
        .bottom = side + (double)region.y.begin,
        .top = side + (double)region.y.end,
    };
    for (struct batch *batch = set->top, *below = nullptr; batch; batch = below) {
        below = batch->below;
        step_batch(set, batch, &field, outbox);
    }
}

static bool arrived(double position, uint64_t start, int64_t travel, int64_t side, app_range tile) {
    const int64_t cell = (((int64_t)start + travel) % side + side) % side;
    return cell >= tile.begin && cell < tile.end && fabs(position - ((double)cell + 0.5)) <= 1e-6;
}

struct census physics_census(const struct problem *problem, struct region region,
                             const struct particles *set, int64_t steps) {
    struct census census = {};
    for (const struct batch *batch = set->top; batch; batch = batch->below)
        for (size_t i = 0; i < batch->count; i++) {
            const struct particle p = batch_get(batch, i);
            const uint64_t column = p.id % MAX_SIDE;
            const uint64_t row = p.id / MAX_SIDE % MAX_SIDE;
            census.count++;
            census.ids += app_hash(0, &p.id, sizeof p.id);
            census.on_course +=
                arrived(p.x, column, steps * problem->move[0], problem->side, region.x) &&
                arrived(p.y, row, steps * problem->move[1], problem->side, region.y);
            census.checksum += app_hash(p.id, &p, sizeof p);
        }
    return census;
}
