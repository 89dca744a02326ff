/* Takes a running program through a few frequencies, down and up again, to fit its model. */
#ifndef POWER_PROFILE_H
#define POWER_PROFILE_H

#include "power/energy.h"

enum { PROFILE_POINTS = 7 };

/* Starts zeroed. */
struct profile {
    struct operating_point points[PROFILE_POINTS];
    int count, passes;
    bool warm;
};

/* What to run at next. */
double profile_hertz(const struct profile *profile, const struct ladder *ladder);

/* Whether a window of this length, with this many handlers, says enough. */
bool profile_has_enough(double seconds, double calls);

enum profile_state {
    PROFILE_GOING,
    PROFILE_STEADY,  /* the program ran alike at both ends, so the points can be trusted */
    PROFILE_UNSTEADY /* it never did, and this is the last try */
};

enum profile_state profile_add(struct profile *profile, struct operating_point point);

#endif
