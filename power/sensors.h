/* The processors' temperatures, through libsensors. Use it from one thread, and open it once. */
#ifndef POWER_SENSORS_H
#define POWER_SENSORS_H

#include "power/cpus.h"
#include "runtime/controller.h"

struct sensor {
    char name[96];
    cpu_set_t cpus;
    /* From the best to the worst. */
    enum scope { SCOPE_CORE, SCOPE_PACKAGE, SCOPE_FAN, SCOPE_CPU_ZONE, SCOPE_ZONE, SCOPES } scope;
    const struct sensors_chip_name *chip;
    int input;
};

/* For each processor, those that lie closest to it. */
struct sensors {
    struct sensor *at;
    size_t count;
    bool open;
    struct problem lack; /* why a processor may have none, and the remedy */
};

void sensors_find(struct sensors *sensors, hwloc_topology_t topology);
void sensors_free(struct sensors *sensors);

/* NAN if it fails, or gives what no running processor would. */
double sensor_celsius(const struct sensor *sensor);

#endif
