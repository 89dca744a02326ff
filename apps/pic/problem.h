/* What to simulate, as the command line gives it. */
#ifndef PIC_PROBLEM_H
#define PIC_PROBLEM_H

#include "distribution.h"

struct problem {
    int64_t steps; /* timed ones; a warm-up step comes first */
    int64_t side;
    int64_t move[2]; /* the cells that a particle travels in a step: 2k + 1 and m */
    int64_t tiles[2];
    struct distribution distribution;
};

/* Fails with the cause if the arguments are impossible. Returns false after printing --help.
 * `series` becomes the file of --series, if there is one. */
bool problem_parse(int argc, char **argv, struct problem *problem, const char **series);

#endif
