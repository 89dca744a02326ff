/* Finds out what set off each handler of a trace. Messages with one target, entry and mark can't be
 * told apart, and are matched in the order of their times. */
#ifndef RUNTIME_REPORT_FLOWS_H
#define RUNTIME_REPORT_FLOWS_H

#include "runtime/base/memory.h"
#include "runtime/base/table.h"
#include "runtime/report/trace_record.h"

/* Each process has two: its handlers', and the next for its moves and reductions. */
static inline int track_of(int process, bool handlers) {
    return 2 * process + 2 - handlers;
}

enum { NO_TRACK = 0 };

struct point {
    uint64_t time;
    int track;
};

/* A record, and the process that made it. */
struct happening {
    const struct trace_record *record;
    const struct trace_record *within; /* the handler that made an offer, or nullptr */
    int process;
};

struct cause {
    struct point point;
    size_t next; /* in its line, plus one */
};

/* Starts zeroed. Keeps what has yet to arrive, from one part of a trace to the next. */
struct flows {
    VECTOR(struct cause) causes;
    struct table numbers;
    uint64_t skew; /* by which two processes' clocks may differ */
};

/* Its points last until the next call. */
struct origins {
    VECTOR(struct point) direct;
    /* For the first handler to get a reduction's result: the contributions. Its direct origin is
     * then a point that stands for the reduction. */
    VECTOR(struct point) contributions;
};

/* The same for an object on every rank. */
uint64_t flows_object_id(const tern_ref *object);

/* Give the first all happenings of a part in the order of their times, and then the second. */
void flows_note(struct flows *flows, const struct happening *happening);
void flows_explain(struct flows *flows, const struct happening *happening, struct origins *origins);

void flows_free(struct flows *flows);

#endif
