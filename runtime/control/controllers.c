#include "runtime/control/controllers.h"

#include "runtime/registry.h"

/* The runtime knows its controllers by this table alone. */
extern const struct controller lb_controller;

const struct controller *const controllers[] = {&lb_controller, NULL};

const tern_strategy_ *controller_strategies(void) {
    return registry.strategies;
}
