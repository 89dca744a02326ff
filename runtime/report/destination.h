/* The files that the report and the trace go to. */
#ifndef RUNTIME_REPORT_DESTINATION_H
#define RUNTIME_REPORT_DESTINATION_H

#include <jansson.h>

/* The absolute path, past any links, to be freed; nullptr for an empty one. */
char *destination_resolve(const char *path);

/* Why it can't be written, or nullptr. Changes nothing. */
const char *destination_problem(const char *path);

/* A reader sees the old file or the new, whole. Returns 0 or an errno. */
int destination_replace(const char *path, const json_t *json);

#endif
