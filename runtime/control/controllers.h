/* Calling each controller in turn. */
#ifndef RUNTIME_CONTROL_CONTROLLERS_H
#define RUNTIME_CONTROL_CONTROLLERS_H

#include "runtime/controller.h"

/* When the controllers next want their tick, in the clock's ticks. */
extern HIDDEN uint64_t controllers_due;

/* Calls a hook of those whose bit is set in `chosen`. */
#define CONTROLLERS_CALL(chosen, hook, arguments)            \
    for (unsigned each = 0; controllers[each]; each++)       \
        if ((chosen) >> each & 1 && controllers[each]->hook) \
    controllers[each]->hook arguments
#define CONTROLLERS_EACH(hook, arguments) CONTROLLERS_CALL(~0U, hook, arguments)

unsigned controller_index(const struct controller *controller);

/* Collective, in a pause. */
void controllers_start(void);
void controllers_save(void);

/* On the root: what was last saved, and what the next start is to get, which is taken over. */
const json_t *controllers_saved(void);
void controllers_keep(json_t *values);

void controllers_tick(void);
void controllers_receive(const struct msg *m);

#endif
