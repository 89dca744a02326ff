/* What a controller is, and all that it may ask of the runtime. A controller watches summaries,
 * asks for a pause, and acts in it. It makes no MPI call. */
#ifndef RUNTIME_CONTROLLER_H
#define RUNTIME_CONTROLLER_H

#include "runtime/base/memory.h"
#include "runtime/base/table.h"
#include "runtime/control/collective.h"
#include "runtime/failure.h"
#include "runtime/options.h"
#include "runtime/telemetry.h"

struct controller {
    /* On every rank. It writes to `problem` if it can't work with these options. */
    void (*open)(const struct options *options, struct text *problem);
    /* On the root, between two handlers. */
    void (*observe)(const struct summary *summary);
    /* On every rank, in a pause: no handler runs, and no message is on its way. */
    void (*act)(void);
    /* Likewise, in the pause that ends a run. */
    void (*end_run)(void);
    void (*close)(void);
};

/* The table of controllers, in the order in which they act. NULL ends it. */
extern const struct controller *const controllers[];

/* From the root: pause once the objects have marked this step, or with 0 at once. Objects wait at
 * their mark only while the others make progress. */
void pause_soon(uint64_t step);

/* From every rank: pause when the first object marks this step. It holds for one pause. */
void pause_at(uint64_t step);

/* When this pause began to hold the program up, as tern_time gives it. */
double pause_began(void);

/* The strategies that the program has declared. */
const tern_strategy_ *controller_strategies(void);

#endif
