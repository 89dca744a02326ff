#include "runtime/options/flag.h"

const struct flag report_flags[] = {{0}};
