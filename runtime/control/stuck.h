/* Explaining a job in which nothing can run, though something is still awaited. */
#ifndef RUNTIME_CONTROL_STUCK_H
#define RUNTIME_CONTROL_STUCK_H

#include "runtime/base/text.h"

struct report;

/* Adds one thing that waits. */
void report_add(struct report *report, const struct text *line);

/* Collective, in a pause of a quiet job. Prints what waits, if anything, and returns the status. */
int stuck_report(void);

#endif
