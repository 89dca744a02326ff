/* The trace as the ranks make it together. Its records reach the root, and the file, in pauses. */
#ifndef RUNTIME_REPORT_TRACING_H
#define RUNTIME_REPORT_TRACING_H

#include <jansson.h>
#include <stdint.h>

/* All are collective. On the root, the first two return 0 or an errno. */
int tracing_start(const char *path, const char *job_id, const json_t *saved, uint64_t limit);
int tracing_flush(void);
void tracing_stop(void);

#endif
