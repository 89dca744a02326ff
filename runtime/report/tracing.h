/* The trace as the ranks make it together. Its records reach the root, and the file, in pauses. */
#ifndef RUNTIME_REPORT_TRACING_H
#define RUNTIME_REPORT_TRACING_H

#include <jansson.h>
#include <stdint.h>

/* All are collective. On the root, an int is 0 or an errno. Recording begins at a resume. */
int tracing_start(const char *path, const char *job_id, const json_t *saved, uint64_t limit);
void tracing_resume(void);
int tracing_flush(void);
void tracing_stop(void);

#endif
