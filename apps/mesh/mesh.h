/* What the parts and the monitor know of each other. */
#ifndef MESH_H
#define MESH_H

#include "common/app.h"
#include "cut.h"

struct settings {
    int64_t steps;
    tern_ref monitor;
};
extern const struct settings *settings;

/* What the parts add up at the end. MATCHES counts vertices with the serial run's bits. */
enum { MATCHES, CHECKSUM, TOTALS };

#define MONITOR_ENTRIES(X)                \
    X(MESSAGE, monitor_begin, uint64_t)   \
    X(MESSAGE, monitor_progress, int64_t) \
    X(ARRAY, monitor_finish, uint64_t)
TERN_DECLARE(monitor, MONITOR_ENTRIES);

/* Creates the parts and sends each its piece. `expected` holds every vertex's final value. */
void parts_create(const struct cut *cut, int32_t count, const double *expected);

#endif
