#include "runtime/controller.h"

const struct controller tuning_controller = {.name = "tuning"};
