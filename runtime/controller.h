/* What a controller is, and all that it may ask of the runtime. A controller watches summaries,
 * asks for a pause, and acts in it. It makes no MPI call. */
#ifndef RUNTIME_CONTROLLER_H
#define RUNTIME_CONTROLLER_H

#include "runtime/base/memory.h"
#include "runtime/base/table.h"
#include "runtime/control/collective.h"
#include "runtime/failure.h"
#include "runtime/image/image.h"
#include "runtime/options.h"
#include "runtime/telemetry.h"

/* Any hook but the first may be NULL. */
struct controller {
    /* On every rank, in this order. Each writes to `problem` if the job can't go on. `open` checks
     * the options and changes nothing outside the process, which may be only a standby. */
    void (*open)(const struct options *options, struct text *problem);
    void (*begin)(struct text *problem);
    /* On every rank, in the pause before a run. Sets `*restored` if there is to be no start. */
    void (*restore)(bool *restored);
    /* On the root, between two handlers. */
    void (*observe)(const struct summary *summary);
    /* On every rank, between two handlers: when it has asked to be woken, and with a message. */
    void (*tick)(void);
    void (*receive)(int from, const void *head, const void *bytes, size_t size);
    /* On every rank, in a pause that it asked for: no handler runs, and nothing is on its way. */
    void (*act)(void);
    /* Likewise, in the pause that ends a run. */
    void (*end_run)(int status);
    /* On a rank that the program's error is about to end, and in the handler of a fatal signal. */
    void (*failed)(int status);
    void (*crashed)(void);
    void (*close)(void);
};

/* The table of controllers, in the order in which they act. NULL ends it. */
extern const struct controller *const controllers[];

/* From the root: pause at once, or with `at_marks` let objects first get to their next step mark.
 * They wait there only while the others make progress. */
void pause_soon(const struct controller *asker, bool at_marks);

/* From every rank: pause when the first object marks this step. One such wish holds at a time. */
void pause_at(const struct controller *asker, uint64_t step);

/* From the root: ends the run as tern_exit does. */
void pause_to_exit(int status);

/* Has every controller's `tick` called after at most this long, once. */
void controller_wake_in(double seconds);

/* To the same controller on a rank, without a pause. Between two ranks, messages keep their order.
 */
enum { CONTROLLER_LONGEST_HEAD = 2048 };
void controller_send(const struct controller *from, int rank, const void *head, size_t head_size,
                     const void *bytes, size_t size);

/* The lowest rank on this host, and how many it has. */
int controller_host(void);
int controller_host_ranks(void);

/* When this pause began to hold the program up, as tern_time gives it. */
double pause_began(void);

/* The strategies that the program has declared. */
const tern_strategy_ *controller_strategies(void);

#endif
