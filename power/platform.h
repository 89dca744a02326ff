/* A machine as power control sees it: chips, each with the ranks that run on it. Ranks are on one
 * chip if they share a processor, a sensor or a control. */
#ifndef POWER_PLATFORM_H
#define POWER_PLATFORM_H

#include "power/ladder.h"
#include "runtime/controller.h"

#include <sched.h>

/* What the user has asked for. With none, the platform only measures. */
struct demands {
    bool temperature, cap, frequency, energy;
};

/* Each figure is NAN where it isn't measured, or has failed. */
struct measurement {
    double celsius, hertz;
    double joules; /* since the last that succeeded */
};

struct chip {
    struct ladder ladder; /* with a first guess at its powers */
    bool has_power_limit;
    struct problem why_sleeping; /* where the ladder has one state */
};

/* A process opens one platform, and drives at most one of its chips. */
struct platform {
    bool simulated;
    const char *frequency_control; /* its name, for people */
    bool (*open)(const struct power_options *options, int process, struct problem *problem);
    /* Whether the demands can be met on these processors. Neither this nor `open` changes anything
     * outside the process. */
    bool (*check)(struct demands demands, const cpu_set_t *cpus, struct problem *problem);
    /* The least that a rank can be made to draw; 0 if that isn't known. */
    double (*least_watts)(void);
    /* Gives each rank of this host the position of the first one on its chip. */
    void (*group)(struct demands demands, const cpu_set_t *ranks, int count, int *first);
    /* Takes charge of the chip that has these processors. */
    bool (*take)(struct demands demands, const cpu_set_t *cpus, struct chip *chip,
                 struct problem *problem);
    /* `activity` is the share of those seconds in which its ranks had work, or spun for it. */
    struct measurement (*measure)(double seconds, double activity);
    /* Returns false if the frequency couldn't be set. `watts` may be infinite. */
    bool (*apply)(struct setting setting, double watts);
    /* Puts back all that was changed. */
    void (*release)(void);
    void (*close)(void);
    /* Only where simulated: how much of an entry's time follows the frequency. */
    double (*sensitivity)(const char *entry);
};

extern const struct platform linux_platform, simulated_platform;

#endif
