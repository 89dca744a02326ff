/* Reading a report or a trace. */
#ifndef TOOLS_REPORT_INPUT_H
#define TOOLS_REPORT_INPUT_H

#include "runtime/link/text.h"
#include "tools/report/path.h"

/* What is known of one job. Starts zeroed. */
struct evidence {
    json_t *report;   /* or nullptr */
    struct path path; /* without a trace, its `entries` are nullptr */
};

/* Adds a file of either kind. */
bool evidence_read(struct evidence *evidence, const char *file, struct problem *problem);
void evidence_free(struct evidence *evidence);

#endif
