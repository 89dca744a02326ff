#include "runtime/controller.h"

const struct controller report_controller = {.name = "report"};
