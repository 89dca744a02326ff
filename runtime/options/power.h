#ifndef RUNTIME_OPTIONS_POWER_H
#define RUNTIME_OPTIONS_POWER_H

#include <limits.h>

static constexpr int MOST_THRESHOLDS = 32;
static constexpr int LONGEST_ENERGY_TAG = 64;
static constexpr int MOST_WATTS = 1000000000;

struct energy_policy {
    enum { ENERGY_OFF, ENERGY_LEAST, ENERGY_LEAST_EDP, ENERGY_SLOWDOWN, ENERGY_THRESHOLDS } goal;
    double slowdown; /* as a share of the time at the top frequency */
    double usual_hertz;
    /* A frequency is allowed where it saves more than this share of the usual one's time. */
    struct threshold {
        double hertz, saving;
    } thresholds[MOST_THRESHOLDS];
    int threshold_count;
};

/* Holds no pointers, and starts zeroed. A limit of 0 is none. */
struct power_options {
    double max_celsius, cap, ramp;
    struct energy_policy energy;
    bool platform_given, simulated, equal_split;
    char tag[LONGEST_ENERGY_TAG + 1];
    char simulation[PATH_MAX], log[PATH_MAX];
};

#endif
