#include "runtime/controller.h"

const struct controller power_controller = {.name = "power"};
