/* The driver's options and state. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "machine.h"

#include <jansson.h>
#include <limits.h>

enum { MAX_SAMPLES = 100 };

struct bench {
    bool json, quick, verbose, tern_only;
    int samples, laps, deadline;
    int far_ns; /* a cache line that takes longer means that the cores are far apart */
    const char *data;

    char folder[PATH_MAX]; /* of the programs */
    struct machine machine;
    json_t *rows;
    bool failed;
};

#endif
