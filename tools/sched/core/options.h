/* The values of options, on the command lines of `tern sched` and in a job file. */
#ifndef TOOLS_SCHED_CORE_OPTIONS_H
#define TOOLS_SCHED_CORE_OPTIONS_H

#include "runtime/link/text.h"

/* A finite number that is all of the text. */
bool read_real(const char *text, double *number);

/* `what` names the option. */
bool read_between(const char *what, char *text, double least, double most, double *number,
                  struct problem *problem);
bool read_count(const char *what, char *text, int most, int *count, struct problem *problem);

/* Seconds, or a number and s, m, h or d. */
bool read_duration(const char *what, char *text, double *seconds, struct problem *problem);

#endif
