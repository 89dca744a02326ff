/* What `tern status` shows of each process. */
#ifndef RUNTIME_CONTROL_VITALS_H
#define RUNTIME_CONTROL_VITALS_H

#include "runtime/telemetry.h"

#include <jansson.h>
#include <limits.h>

struct vitals {
    struct reading reading;
    double busy; /* NAN until it is measured */
    uint64_t step, objects;
    int32_t process, epoch, pid;
    bool active;
    char host[HOST_NAME_MAX + 1];
};

/* Forgets how busy this process has been. */
void vitals_restart(void);
struct vitals vitals_take(void);

/* The fields "step", "size", "active", "efficiency" and "ranks" of a status. */
json_t *vitals_describe(const struct vitals *each, int count);

#endif
