#ifndef RUNTIME_OPTIONS_POWER_H
#define RUNTIME_OPTIONS_POWER_H

#include <stdbool.h>

/* Holds no pointers, and starts zeroed. */
struct power_options {
    bool given;
};

#endif
