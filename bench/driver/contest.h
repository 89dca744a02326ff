/* Running a case: Tern and its peers take turns. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "launch.h"
#include "samples.h"

enum { MAX_CONTENDERS = 12 };

struct contest {
    const struct bench_case *which;
    struct contender contenders[MAX_CONTENDERS]; /* Tern first */
    int count;
    const char *absent[MAX_GOALS]; /* why Tern, or a rival for the goal, can't run */
    struct samples samples;        /* from malloc */
    char checksum[40];
    bool failed;
};

struct contest hold_contest(const struct bench *bench, const struct bench_case *which);

int goal_count(const struct bench_case *which);

#endif
