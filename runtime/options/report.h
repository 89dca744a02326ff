#ifndef RUNTIME_OPTIONS_REPORT_H
#define RUNTIME_OPTIONS_REPORT_H

#include <stdbool.h>

/* Holds no pointers, and starts zeroed. */
struct report_options {
    bool given;
};

#endif
