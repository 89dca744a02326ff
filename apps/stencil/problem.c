#include "problem.h"

#include "common/fail.h"
#include "common/memory.h"
#include "common/options.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_SIZE = 1000000, MAX_BLOCKS = 65535 };

bool stencil_parse(int argc, char **argv, struct stencil_problem *problem) {
    *problem = (struct stencil_problem){};
    const app_option options[] = {
        {"steps", "T", "timed steps, after one to warm up", "400", .integer = &problem->steps,
         .min = 1, .max = 1000000000},
        {"size", "N", "points along each side", "2000", .integer = &problem->size,
         .min = 2 * STENCIL_RADIUS + 1, .max = MAX_SIZE},
        {"blocks", "XxY", "blocks along x and y (default: chosen from the number of ranks)",
         nullptr, .pair = problem->blocks, .min = 1, .max = MAX_BLOCKS},
    };
    return app_parse(argc, argv, "Applies a star stencil of radius 2 to a grid: an even load.",
                     options);
}

/* A halo comes from one neighbour, so no block may be narrower than the radius. */
static int64_t most_blocks(const struct stencil_problem *problem) {
    return problem->size / STENCIL_RADIUS;
}

/* Strips of whole rows have contiguous halos, which makes them the best cut until they get thin. */
void stencil_cut(struct stencil_problem *problem, int64_t count) {
    const int64_t thin = 64;
    const int64_t most = most_blocks(problem);
    int64_t across = 1;
    for (int64_t next = 2; next * next <= count && problem->size < count / across * thin; next++)
        if (count % next == 0)
            across = next;
    problem->blocks[0] = count / across < most ? count / across : most;
    problem->blocks[1] = across < most ? across : most;
}

void stencil_require_feasible(const struct stencil_problem *problem, int ranks) {
    const int64_t *blocks = problem->blocks;
    if (blocks[0] > most_blocks(problem) || blocks[1] > most_blocks(problem))
        app_fail("%" PRId64 "x%" PRId64 " blocks would be narrower than the stencil's radius of %d;"
                 " --size %" PRId64 " has room for %" PRId64 " along each axis",
                 blocks[0], blocks[1], STENCIL_RADIUS, problem->size, most_blocks(problem));

    const double size = (double)problem->size;
    const double halos = 2 * STENCIL_RADIUS * size * (double)(blocks[0] + blocks[1]);
    const double block_bytes = 2048; /* the object, and its messages' headers */
    app_require_memory(2 * sizeof(double) * (size * size + halos) +
                           block_bytes * (double)(blocks[0] * blocks[1]),
                       ranks, "lower --size or --blocks");
}

void stencil_print_rate(const struct stencil_problem *problem, double seconds) {
    const int points = 4 * STENCIL_RADIUS + 1;
    const double interior = (double)problem->size - 2 * STENCIL_RADIUS;
    const double flops = (2 * points + 1) * interior * interior * (double)problem->steps;
    printf("blocks: %" PRId64 "x%" PRId64 "\nrate: %.1f Mflop/s\n", problem->blocks[0],
           problem->blocks[1], 1e-6 * flops / seconds);
}
