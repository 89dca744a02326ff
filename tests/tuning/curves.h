/* Models of a step's cost against a knob, and of the noise in measuring it. */
#ifndef TESTS_TUNING_CURVES_H
#define TESTS_TUNING_CURVES_H

#include <stddef.h>
#include <stdint.h>

struct curve {
    const char *name;
    int64_t least, most;
    /* `feature` is a value in the range, where the shape has its valley, edge or knee. */
    double (*cost)(double value, double feature);
};

extern const struct curve curves[];
extern const size_t curve_count;

/* The lowest cost of all values: what a sweep without noise would find. */
double curve_best(const struct curve *curve, double feature);

/* A value of the range, with each factor as likely as another in a range of sizes. */
int64_t curve_draw(const struct curve *curve, uint64_t *random);

/* A factor on one timing: normal with this deviation, and once in 30 a disturbance of up to twice
 * the time. With a deviation of 0 it is 1. */
double noise(double deviation, uint64_t *random);

#endif
