/* How often to checkpoint. Pure functions; all times are seconds. */
#ifndef FT_INTERVAL_H
#define FT_INTERVAL_H

#include <stdint.h>

/* The time between failures: as stated, or if that is 0 from those seen so far. */
double interval_mtbf(double stated, uint64_t failures, double elapsed);

/* The shortest interval at which checkpoints of this cost keep within the overhead. */
double interval_affordable(double cost);

/* The interval that loses least time, by Young's formula, if that is affordable. */
double interval_best(double cost, double mtbf);

/* What a rank's first checkpoint will cost, into memory that has yet to be touched. */
double interval_first_cost(uint64_t bytes);

#endif
