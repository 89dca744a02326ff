/* What a report and a trace say about a program, in plain words. */
#ifndef TOOLS_REPORT_FINDINGS_H
#define TOOLS_REPORT_FINDINGS_H

#include "tools/report/input.h"
#include "tools/report/phrase.h"

enum { MOST_FINDINGS = 16 };

struct finding {
    const char *title;
    struct phrase fact;
    const char *advice; /* or nullptr */
    double loss;        /* roughly, as a share of the job's time */
};

/* The gravest come first. There is at least one. */
size_t findings_list(const struct evidence *evidence, struct finding list[MOST_FINDINGS]);

/* How many ranks ran the program last. */
size_t active_ranks(const json_t *report);

#endif
