/* A halo exchange, after the Stencil kernel of the Parallel Research Kernels. Each block of the
 * grid is an object. In a step it sends its edges to its neighbours, gathers theirs, and computes.
 */
#include "common/app.h"
#include "kernel.h"

/* More than one, so that a rank has work while a halo travels, and Tern has something to move. */
enum { BLOCKS_PER_RANK = 4 };

TERN_CONFIG(settings, struct stencil_problem);

/* Shorter rows stay in a nearer cache, but longer ones stream better. Tern finds the best. */
TERN_KNOB(tiles, 1, 64, 1);

struct block {
    struct stencil_block points;
    int64_t step; /* how many are done, the warm-up included */
    double began, ended;
};

#define BLOCK_ENTRIES(X)                    \
    X(SIGNAL, block_create)                 \
    X(SIGNAL, block_exchange)               \
    X(GATHER_ARRAYS, block_compute, double) \
    X(MESSAGE, block_warmed_up, double)     \
    X(MESSAGE, block_verify, double)        \
    X(ARRAY, block_report, uint64_t)
TERN_OBJECT(block, BLOCK_ENTRIES);

/* This one function sizes, packs, unpacks and frees a block. The ranges come first, because the
 * arrays' lengths follow from them. */
static void block_serialise(struct block *block, tern_archive *archive) {
    struct stencil_block *points = &block->points;
    tern_value(archive, &points->size);
    tern_value(archive, &points->x);
    tern_value(archive, &points->y);
    tern_array(archive, &points->in, stencil_in_count(points));
    tern_array(archive, &points->out, stencil_out_count(points));
    tern_value(archive, &block->step);
    tern_value(archive, &block->began);
    tern_value(archive, &block->ended);
}

static void block_create(struct block *block) {
    block->points = stencil_create(settings, tern_index(0), tern_index(1));
    tern_signal(block_exchange, tern_self());
}

static void block_exchange(struct block *block) {
    size_t neighbours = 0;
    for (enum stencil_side side = 0; side < STENCIL_SIDES; side++) {
        const size_t count = stencil_halo_count(&block->points, side);
        if (count == 0)
            continue;
        double *halo = tern_draft(double, count); /* built in place, so sending needn't copy it */
        stencil_pack(&block->points, side, halo);
        const tern_ref neighbour = tern_near(stencil_offset[side][0], stencil_offset[side][1]);
        tern_send_tagged_array(block_compute, neighbour, block->step, halo, count);
        neighbours++;
    }
    /* Halos that came early, for this step or the next, wait inside Tern under their tag. */
    tern_expect(block_compute, block->step, neighbours);
}

/* Halos come ordered by their sender's index, so they needn't say which side they are for. */
static void block_compute(struct block *block, const double *const halos[], const size_t[],
                          size_t) {
    for (enum stencil_side side = 0; side < STENCIL_SIDES; side++)
        if (stencil_halo_count(&block->points, side) > 0)
            stencil_unpack(&block->points, side, *halos++);
    stencil_step(&block->points, tern_knob(tiles));
    if (tern_index(0) == 0 && tern_index(1) == 0)
        app_progress("step", block->step, settings->steps);
    block->step++;

    if (block->step == 1) /* the clock starts when the last block has warmed up */
        tern_allreduce(block_warmed_up, TERN_MAX, &(double){tern_time()});
    else if (block->step <= settings->steps)
        tern_step(block_exchange); /* marks an iteration; it is no barrier */
    else
        tern_allreduce(block_verify, TERN_MAX, &(double){tern_time()});
}

static void block_warmed_up(struct block *block, const double *time) {
    block->began = *time;
    tern_reset_load(); /* so far it was mostly page faults */
    tern_step(block_exchange);
}

static void block_verify(struct block *block, const double *time) {
    tern_measure(false);
    block->ended = *time;
    uint64_t totals[STENCIL_TOTALS];
    stencil_tally(&block->points, block->step, totals);
    tern_reduce_array(block_report, tern_at(tern_own_collection(), 0, 0), TERN_SUM, &totals[0],
                      STENCIL_TOTALS);
}

static void block_report(struct block *block, const uint64_t *totals, size_t) {
    const double seconds = block->ended - block->began;
    stencil_print_rate(settings, seconds);
    app_finish(stencil_verified(settings, totals), totals[STENCIL_CHECKSUM], seconds);
}

static void start(int argc, char **argv) {
    struct stencil_problem problem;
    if (!stencil_parse(argc, argv, &problem))
        return;
    if (problem.blocks[0] == 0)
        stencil_cut(&problem, (int64_t)BLOCKS_PER_RANK * tern_ranks());
    stencil_require_feasible(&problem, tern_ranks());
    tern_configure(settings, &problem);
    tern_create_signal(block_create, tern_grid(problem.blocks[0], problem.blocks[1]));
}

int main(int argc, char **argv) {
    return tern_main(argc, argv, start);
}
