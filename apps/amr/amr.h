/* What the blocks and the monitor know of each other. */
#ifndef AMR_H
#define AMR_H

#include "common/series.h"
#include "patch.h"

struct settings {
    int64_t steps;
    int32_t levels;
    double finest_cell; /* its width; the square's is 1 */
    double wind[AXES];  /* the distance that it blows in a step */
    struct disc disc;   /* at the start */
    tern_ref monitor;
};
extern const struct settings *settings;

/* What the blocks add up at the end. */
enum { BLOCKS, SPLITS, MERGES, AREA, FIRST_MASS, LAST_MASS, ERROR, TOTALS };

#define MONITOR_ENTRIES(X)                \
    X(SIGNAL, monitor_begin)              \
    X(MESSAGE, monitor_progress, int64_t) \
    X(ARRAY, monitor_totals, double)      \
    X(MESSAGE, monitor_checksum, uint64_t)
TERN_DECLARE(monitor, MONITOR_ENTRIES);

/* Creates the blocks of level 0, which then refine and run by themselves. */
void blocks_create(void);

#endif
