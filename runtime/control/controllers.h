/* Calling each controller in turn. */
#ifndef RUNTIME_CONTROL_CONTROLLERS_H
#define RUNTIME_CONTROL_CONTROLLERS_H

#include "runtime/controller.h"

#define CONTROLLERS_EACH(call)                                              \
    for (const struct controller *const *each = controllers; *each; each++) \
    (*each)->call

#endif
