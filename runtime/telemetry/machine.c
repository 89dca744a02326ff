#include "runtime/telemetry/machine.h"

#include <math.h>

static struct reading latest = {NAN, NAN, NAN, NAN, false};

struct reading telemetry_reading(void) {
    return latest;
}

void telemetry_set_reading(struct reading reading) {
    latest = reading;
}
