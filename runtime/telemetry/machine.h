/* What the power controller tells the runtime about this rank's hardware. */
#ifndef RUNTIME_TELEMETRY_MACHINE_H
#define RUNTIME_TELEMETRY_MACHINE_H

#include <stdbool.h>

/* Each figure is NAN where it isn't measured. Power and energy are this rank's share. */
struct reading {
    double celsius, hertz, watts;
    double joules; /* since this process began to run */
    bool simulated;
};

/* The latest. */
struct reading telemetry_reading(void);
void telemetry_set_reading(struct reading reading);

#endif
