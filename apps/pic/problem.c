#include "problem.h"

#include "common/series.h"
#include "particles.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Particles are only passed to neighbours, so none may cross a whole tile in a step. */
static void fit_tiles(struct problem *problem, int axis) {
    static const int64_t usual[2] = {32, 4};
    static const char *const move_name[2] = {"2k + 1", "|m|"};
    const int64_t move = llabs(problem->move[axis]);
    const int64_t most = problem->side / (move > 0 ? move : 1);
    if (most == 0)
        tern_fail("a particle moves %s = %" PRId64 " cells a step, more than --grid %" PRId64,
                  move_name[axis], move, problem->side);
    if (problem->tiles[axis] == 0)
        problem->tiles[axis] = usual[axis] < most ? usual[axis] : most;
    if (problem->tiles[axis] > most)
        tern_fail("tiles are too small: each must span a cell, and a step's move of %s = %" PRId64
                  ", so --grid %" PRId64 " has room for %" PRId64 " along %c, not %" PRId64,
                  move_name[axis], move, problem->side, most, axis ? 'y' : 'x',
                  problem->tiles[axis]);
}

static void require_memory(const struct problem *problem) {
    const double copies = 3;        /* at worst in its tile, in an outbox and in a message */
    const double tile_bytes = 2048; /* the object, and its messages of one step */
    const double particles = problem->distribution.particles;
    const double tiles = (double)(problem->tiles[0] * problem->tiles[1]);
    app_require_memory(copies * particles * sizeof(struct particle) + tiles * tile_bytes +
                           fmin(tiles, particles) * sizeof(struct batch),
                       tern_ranks(), "lower --particles or --tiles");
}

bool problem_parse(int argc, char **argv, struct problem *problem, const char **series) {
    int64_t particles = 0;
    int64_t k = 0;
    const char *distribution = nullptr;
    *problem = (struct problem){};
    const app_option options[] = {
        {"steps", "T", "timed steps, after one to warm up", "400", .integer = &problem->steps,
         .min = 1, .max = 1000000000},
        {"grid", "L", "cells along each side, an even number", "1000", .integer = &problem->side,
         .min = 2, .max = MAX_SIDE},
        {"particles", "N", "roughly how many particles", "1000000", .integer = &particles, .min = 1,
         .max = 1000000000000},
        {"k", "K", "a particle moves 2K + 1 cells along x in a step", "1", .integer = &k,
         .max = MAX_SIDE / 2 - 1},
        {"m", "M", "and M cells along y", "2", .integer = &problem->move[1], .min = -MAX_SIDE,
         .max = MAX_SIDE},
        {"tiles", "XxY", "objects along x and y (default 32x4, or as many as fit)", nullptr,
         .pair = problem->tiles, .min = 1, .max = MAX_SIDE},
        {"dist", "geometric:RHO|sinusoidal|linear:A,B|patch:L,R,B,T", "where the particles start",
         "geometric:0.99", .text = &distribution},
        SERIES_OPTION(series),
    };
    if (!app_parse(argc, argv,
                   "Moves particles through a lattice of charges: a skewed, moving load.", options))
        return false;

    if (problem->side % 2 != 0)
        tern_fail("--grid needs an even number, for charges that alternate, not %" PRId64,
                  problem->side);
    problem->move[0] = 2 * k + 1;
    problem->distribution = distribution_parse(distribution, problem->side, particles);
    fit_tiles(problem, 0);
    fit_tiles(problem, 1);
    require_memory(problem);
    return true;
}
