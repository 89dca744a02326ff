/* Counts a rank's messages and memory on the board, from between the runtime's object files. */
#ifndef BENCH_SCALING_COUNTERS_H
#define BENCH_SCALING_COUNTERS_H

#include "board.h"

/* Both are there once Tern is open. */
extern struct board *board;
extern struct row *own_row;

#endif
