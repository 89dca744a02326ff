/* What a job asks for: a line of a job file, or the arguments of `tern sched submit`. */
#ifndef TOOLS_SCHED_CORE_SPEC_H
#define TOOLS_SCHED_CORE_SPEC_H

#include "runtime/link/home.h"
#include "tools/sched/core/plan.h"

struct spec {
    struct demand demand;
    char name[LONGEST_JOB_NAME + 1], queue[LONGEST_JOB_NAME + 1]; /* empty unless given */
    double at, limit;                                             /* seconds; 0 and INFINITY */
    struct words command, settings;
    bool help;
};

/* Adds a line's words. Quotes and backslashes work as in a shell, and nothing is expanded. */
bool spec_split(const char *line, struct words *words, struct problem *problem);

/* The first word is skipped. The spec needs freeing only after a success. */
bool spec_parse(struct spec *spec, const struct words *words, struct problem *problem);
void spec_free(struct spec *spec);

#endif
