/* What the hardware allows, in seconds. The driver measures these itself. */
#ifndef BENCH_FLOORS_H
#define BENCH_FLOORS_H

#include "work.h"

typedef double floor_function(const struct work *work, const int cpus[CORES]);

floor_function floor_clock;                  /* reading the cycle counter */
floor_function floor_line, floor_two_lines;  /* a cache line going from one core to the other */
floor_function floor_copy, floor_two_copies; /* of the work's bytes, in a warm cache */

/* Of all the objects' bytes, on one core, into memory that has never been touched. */
floor_function floor_cold_copy, floor_three_cold_copies;

#endif
