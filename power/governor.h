/* Decides one chip's setting from its own samples and from what the root directs. */
#ifndef POWER_GOVERNOR_H
#define POWER_GOVERNOR_H

#include "power/platform.h"
#include "power/thermal.h"

#include <math.h>

/* A limit that doesn't apply is infinite. */
struct directive {
    double watts;
    double fair_watts; /* what it would get if the work were balanced */
    double hertz;
    bool vacated;
};

#define NO_DIRECTIVE ((struct directive){INFINITY, INFINITY, INFINITY, false})

struct decision {
    struct setting setting;
    /* What the balancer should fit the work to. Steering and probes come and go around it. */
    struct setting planned;
};

struct governor {
    struct ladder ladder; /* its powers follow the measurements */
    struct thermal thermal;
    struct directive directive;
    struct decision decision;
    double watts; /* the last that was measured, or NAN */

    bool calibrated;
    double overdraft; /* joules drawn above the allowance, and not yet saved again */
    struct {
        double seconds, expected, allowed;
    } unmeasured;
    double until_probe, probe_interval;
};

/* A limit of 0 is none. */
struct governor governor_start(const struct ladder *ladder, double max_celsius);

/* What was measured in the seconds since the last decision. */
void governor_observe(struct governor *governor, struct measurement measurement, double seconds,
                      double activity);

struct decision governor_decide(struct governor *governor, struct directive directive);

/* The most that the temperature and the directed frequency allow. */
double governor_most_speed(const struct governor *governor);

/* Its energy counter has been failing for a while. */
bool governor_is_blind(const struct governor *governor);

#endif
