#ifndef TOOLS_CONTROL_SUMMARY_H
#define TOOLS_CONTROL_SUMMARY_H

#include <jansson.h>

/* Prints a job's status for people to read. */
void summary_print(const json_t *status);

#endif
