/* The critical path of a trace: the longest chain of handlers that had to run one after another,
 * because of a message or because they are one object's, if messages took no time. */
#ifndef TOOLS_REPORT_PATH_H
#define TOOLS_REPORT_PATH_H

#include <jansson.h>
#include <stdint.h>

/* Times are in nanoseconds. */
struct slice {
    int64_t start, end, track;
    int64_t object; /* 0 for none */
    const char *name;
    bool handler;  /* or a reduction, which takes no time */
    double waited; /* the share of it in which its rank had no processor */
};

struct flow_end {
    int64_t id, time, track;
    bool arrives;
};

struct trace {
    struct slice *slices;
    struct flow_end *ends;
    size_t slice_count, end_count;
    json_t *names; /* which the slices point into */
    bool full;
};

struct path {
    double seconds, work, elapsed; /* of the path, of all handlers, from the first to the last */
    size_t ranks, handlers;
    bool cut;        /* the trace reached its limit */
    json_t *entries; /* by name: `seconds` and `calls` on the path, and all its `work` */
};

/* Reorders the trace's lists. */
struct path path_find(struct trace *trace);

#endif
