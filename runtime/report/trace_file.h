/* The root's side of the trace: a file in the Trace Event Format that grows by parts, and is whole
 * after each. */
#ifndef RUNTIME_REPORT_TRACE_FILE_H
#define RUNTIME_REPORT_TRACE_FILE_H

#include "runtime/report/trace_record.h"

#include <jansson.h>

/* One rank's records. */
struct trace_part {
    const struct trace_record *records;
    size_t count;
    int process;
    bool full;
};

/* Goes on from what trace_file_saved gave if the file is still that job's, or else begins it anew.
 * `skew` is by how many nanoseconds two ranks' clocks may differ. Returns 0 or an errno. */
int trace_file_open(const char *path, const char *job_id, const json_t *saved, uint64_t limit,
                    uint64_t skew);
json_t *trace_file_saved(void);
void trace_file_close(void);

/* About how many more records it has room for. */
size_t trace_file_room(void);

/* Keeps a mark for an event until the next append. */
void trace_file_mark(const json_t *event, double age);

/* Returns 0 or an errno. */
int trace_file_append(const struct trace_part *parts, size_t count);

#endif
