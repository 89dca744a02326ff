#include "runtime/options/flag.h"

const struct flag power_flags[] = {{0}};
