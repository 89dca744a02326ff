#include "particles.h"

#include <stdlib.h>

static struct batch *new_batch(struct batch *below, size_t count) {
    struct batch *batch = malloc(sizeof *batch);
    if (!batch)
        tern_fail("out of memory for particles; lower --particles");
    batch->below = below;
    batch->count = count;
    return batch;
}

static void free_top(struct particles *set) {
    struct batch *top = set->top;
    set->top = top->below;
    free(top);
}

static void batch_set(struct batch *batch, size_t i, struct particle particle) {
    batch->x[i] = particle.x;
    batch->y[i] = particle.y;
    batch->vx[i] = particle.vx;
    batch->vy[i] = particle.vy;
    batch->id[i] = particle.id;
}

void particles_add(struct particles *set, const struct particle *added, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!set->top || set->top->count == BATCH_SIZE)
            set->top = new_batch(set->top, 0);
        batch_set(set->top, set->top->count++, added[i]);
    }
    set->count += count;
}

void particles_remove(struct particles *set, struct batch *batch, size_t i) {
    struct batch *top = set->top;
    batch_set(batch, i, batch_get(top, --top->count));
    set->count--;
    if (top->count == 0)
        free_top(set);
}

/* The count decides the shape of the stack, so only live particles are carried. */
void particles_serialise(struct particles *set, tern_archive *archive) {
    tern_value(archive, &set->count);
    if (tern_unpacking(archive)) {
        set->top = nullptr;
        for (size_t left = set->count; left > 0; left -= set->top->count)
            set->top = new_batch(set->top, left < BATCH_SIZE ? left : BATCH_SIZE);
    }
    for (struct batch *batch = set->top; batch; batch = batch->below) {
        tern_bytes(archive, batch->x, batch->count * sizeof *batch->x);
        tern_bytes(archive, batch->y, batch->count * sizeof *batch->y);
        tern_bytes(archive, batch->vx, batch->count * sizeof *batch->vx);
        tern_bytes(archive, batch->vy, batch->count * sizeof *batch->vy);
        tern_bytes(archive, batch->id, batch->count * sizeof *batch->id);
    }
}

void particles_free(struct particles *set) {
    while (set->top)
        free_top(set);
    set->count = 0;
}
