/* What the whole runtime shares: who is running, and the queues. The public calls take no runtime
 * argument, so a process has one of each. Every other module keeps its state to itself. */
#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include "runtime/base/clock.h"
#include "runtime/base/heap.h"
#include "runtime/failure.h"
#include "runtime/transport/queue.h"
#include "runtime/transport/world.h"

/* Whose code a thread is running. */
enum context {
    OUTSIDE = 0,
    IN_START = 1,
    IN_HANDLER = 2,
    IN_TASK = 4,
    IN_HOOK = 8,
    IN_RUNTIME = 16, /* or a pure function that it calls: a PLACE hook, a reducer, a strategy */
    BETWEEN_RUNS = 32,
    IN_SENDER = IN_START | IN_HANDLER | IN_TASK
};

/* What becomes of work that arrives. */
enum mode { MODE_PAUSED, MODE_RUNNING, MODE_DYING };

/* What is to be done when the running code returns. */
enum after {
    AFTER_STEP = 1,
    AFTER_MIGRATE = 2,
    AFTER_DELETE = 4,
    AFTER_TIDY = 8, /* a priority or drafts */
    AFTER_UNMEASURED = 16,
    AFTER_CHAOS = 32
};

struct runtime {
    struct object *object; /* or a stand-in, in the start callback and in tasks */
    const tern_entry_ *entry;
    uint64_t now; /* the last reading of the clock */
    uint64_t turn_ends;
    unsigned after, after_always;
    int32_t priority;
    enum mode mode;

    struct queue work;   /* of priority 0 */
    struct heap ranked;  /* the rest, by negated priority */
    struct queue system; /* from this rank to itself */

    VECTOR(struct blob *) lent; /* payloads that the running code can send on without a copy */
    const char *hook;
    uint64_t first_count;
    uint64_t random;
};

extern HIDDEN struct runtime rt;
extern HIDDEN thread_local enum context context __attribute__((tls_model("initial-exec")));

[[noreturn]] COLD void refuse_context(const char *call, unsigned allowed);

HOT void require_context(const char *call, unsigned allowed) {
    if (unlikely(!(context & allowed)))
        refuse_context(call, allowed);
}

#endif
