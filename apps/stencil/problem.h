/* What to compute, as the command line gives it. */
#ifndef STENCIL_PROBLEM_H
#define STENCIL_PROBLEM_H

#include <stdint.h>

enum { STENCIL_RADIUS = 2 };

struct stencil_problem {
    int64_t steps; /* timed ones; a warm-up step comes first */
    int64_t size;
    int64_t blocks[2]; /* 0x0 unless given */
};

/* Fails with the cause if an argument is out of range. Returns false after printing --help. */
bool stencil_parse(int argc, char **argv, struct stencil_problem *problem);

/* Cuts the grid into `count` blocks, or fewer if that many don't fit. */
void stencil_cut(struct stencil_problem *problem, int64_t count);

/* Fails if the blocks are too narrow, or the grid too large for these ranks. */
void stencil_require_feasible(const struct stencil_problem *problem, int ranks);

/* Prints the lines that come before the closing ones. */
void stencil_print_rate(const struct stencil_problem *problem, double seconds);

#endif
