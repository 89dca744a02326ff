#ifndef RUNTIME_OPTIONS_TUNING_H
#define RUNTIME_OPTIONS_TUNING_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_KNOBS = 16, LONGEST_KNOB_NAME = 63 };

enum tuning_goal { TUNE_TIME, TUNE_ENERGY, TUNE_OFF, TUNE_GOALS };
extern const char *const tuning_goal_names[TUNE_GOALS];

struct knob_setting {
    char name[LONGEST_KNOB_NAME + 1];
    int64_t value;
    bool fixed; /* or only where the search starts */
};

/* Holds no pointers, and starts zeroed. */
struct tuning_options {
    enum tuning_goal goal;
    double budget; /* as a share of the run time; 0: the default */
    struct knob_setting settings[MOST_KNOBS];
    size_t setting_count;
    bool log;
};

#endif
