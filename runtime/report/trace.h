/* A rank's side of the trace. It adds no test to the message path: it puts itself between the
 * scheduler and the entries, and turns every send onto the slow ways that exist anyway. */
#ifndef RUNTIME_REPORT_TRACE_H
#define RUNTIME_REPORT_TRACE_H

#include "runtime/report/trace_record.h"
#include "runtime/telemetry/hooks.h"

/* Makes room for so many records. */
void trace_start(size_t most);
void trace_stop(void);

/* What has been recorded, with the times as ages. It lasts until trace_limit.
 * Sets `*full` if some of what happened is missing. */
const struct trace_record *trace_take(size_t *count, bool *full);

/* Starts afresh, and records until it has so many. */
void trace_limit(size_t most);

/* Where the payload that the running code last gave is going. */
void trace_address(tern_ref to, int64_t tag);

/* The tag of the gather that is running. */
int64_t trace_running_tag(void);

/* These return nullptr if the trace is full, or else a record whose `end` is to be set. */
struct trace_record *trace_region(const char *name, uint64_t began);
COLD struct trace_record *trace_begin_move(enum trace_kind kind, const struct object *object);

HOT struct trace_record *trace_move(enum trace_kind kind, const struct object *object) {
    return unlikely(telemetry.tracing) ? trace_begin_move(kind, object) : nullptr;
}

HOT void trace_moved(struct trace_record *record, size_t bytes) {
    if (unlikely(record)) {
        record->end = clock_ticks();
        record->size = (uint32_t)MIN_OF(bytes, UINT32_MAX);
    }
}

#endif
