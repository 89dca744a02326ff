/* How much of each entry's time follows the frequency: 1 for pure computing, 0 for waiting on
 * memory. It is learnt from the same objects' calls just before and after a change of frequency. */
#ifndef POWER_SENSITIVITY_H
#define POWER_SENSITIVITY_H

#include <stdint.h>

enum { SENSITIVITY_SAMPLES = 5 };

/* The calls of one entry while the clock stayed at one share of its top rate. */
struct timing {
    double clock, seconds;
    uint64_t calls;
};

/* Starts zeroed. */
struct sensitivity {
    double slack[SENSITIVITY_SAMPLES]; /* 1 less each of the last estimates */
    unsigned samples;
};

/* Ignores a pair that can't tell. */
void sensitivity_learn(struct sensitivity *sensitivity, struct timing first, struct timing second);

/* 1 until there is good evidence of less. */
double sensitivity_of(const struct sensitivity *sensitivity);

/* How many times longer such work takes at this clock. */
double sensitivity_stretch(double sensitivity, double clock);

#endif
