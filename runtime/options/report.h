#ifndef RUNTIME_OPTIONS_REPORT_H
#define RUNTIME_OPTIONS_REPORT_H

#include <limits.h>
#include <stdint.h>

/* Holds no pointers, and starts zeroed. */
struct report_options {
    char file[PATH_MAX], trace[PATH_MAX];
    uint64_t trace_mebibytes; /* 0: the default */
};

enum { TRACE_DEFAULT_MEBIBYTES = 64 };

#endif
