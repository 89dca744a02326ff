/* Include it after power's headers: cmocka has a macro named as a function of the runtime's. */
#ifndef TESTS_POWER_UNIT_H
#define TESTS_POWER_UNIT_H

#include "support.h"

#include <math.h>

#define TEST(name) static void name(void **)

/* Unlike cmocka's, it works in double precision, and NAN fails. */
#define assert_between(value, least, most) check_between((value), (least), (most), #value, __LINE__)
#define assert_near(value, wanted, error) \
    assert_between(value, (wanted) - (error), (wanted) + (error))

static inline void check_between(double value, double least, double most, const char *name,
                                 int line) {
    if (!(value >= least && value <= most))
        fail_msg("line %d: %s is %g, and not from %g to %g", line, name, value, least, most);
}

/* From -1 to 1, and the same on every machine. */
static inline double noise(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 40) / (1 << 23) - 1;
}

#endif
