/* One event of a trace, as a rank records it. */
#ifndef RUNTIME_REPORT_TRACE_RECORD_H
#define RUNTIME_REPORT_TRACE_RECORD_H

#include <tern.h>

enum trace_kind {
    TRACE_RUN,       /* of a handler, for one message or broadcast, or a reduction's result */
    TRACE_FIRST_RUN, /* the one that sets an object up */
    TRACE_GATHER,
    TRACE_TASK,
    TRACE_REGION, /* the next record is its name */
    TRACE_LEAVE,
    TRACE_ARRIVE,
    /* These take no time. */
    TRACE_OFFER, /* a payload with no one target: a task, a creation, an insertion, a contribution
                  */
    TRACE_SEND,
    TRACE_BROADCAST
};

struct trace_record {
    uint64_t time, end; /* ticks; on their way to the root, nanoseconds of the job's age */
    /* Messages carry no id. One is told from the others for its target and entry by a hash of its
     * payload, or by its tag. */
    uint64_t mark;
    uint32_t size;  /* a gather's messages, or a move's bytes */
    uint16_t entry; /* for a move, the type */
    uint8_t kind;
    union {
        bool in_handler; /* an offer */
        uint8_t waited;  /* a handler: its share of waiting for a processor, in 255ths */
    };
    tern_ref object; /* that runs, moves, or is sent to */
};

static inline bool trace_is_handler(const struct trace_record *record) {
    return record->kind <= TRACE_TASK;
}

static inline bool trace_takes_time(const struct trace_record *record) {
    return record->kind < TRACE_OFFER;
}

#endif
