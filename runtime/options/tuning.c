#include "runtime/options/flag.h"

const struct flag tuning_flags[] = {{0}};
