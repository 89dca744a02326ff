#ifndef RUNTIME_OPTIONS_TUNING_H
#define RUNTIME_OPTIONS_TUNING_H

#include <stdbool.h>

/* Holds no pointers, and starts zeroed. */
struct tuning_options {
    bool given;
};

#endif
