/* A trace in the Standard Workload Format. */
#ifndef TOOLS_SCHED_CORE_SWF_H
#define TOOLS_SCHED_CORE_SWF_H

#include "runtime/link/text.h"

enum { MOST_SWF_JOBS = 10000000 };

struct swf_job {
    double submitted, seconds;
    double estimate; /* INFINITY where the owner gave none */
    int size;
    size_t line;
};

struct swf {
    struct swf_job *jobs; /* from malloc, in the order of their submission */
    size_t count;
    int cores;
    size_t unusable, too_wide;   /* left out */
    size_t unestimated, overran; /* among the jobs */
};

/* With 0 for `cores`, the header says how many there are. */
bool swf_read(struct swf *trace, const char *path, int cores, struct problem *problem);

#endif
