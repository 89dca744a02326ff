/* What the campaign asks of one job. Includes support.h and cmocka. */
#ifndef TESTS_CAMPAIGN_PLAN_H
#define TESTS_CAMPAIGN_PLAN_H

#include "support.h"

enum fault {
    /* Any job can take these. */
    KILL_ROOT,
    KILL_OTHER,
    KILL_SEVERAL,
    KILL_ALL,
    KILL_STANDBY,
    KILL_IN_CHECKPOINT,
    KILL_IN_RECOVERY,
    /* These need an app with steps, a short --timeout, and a directory. */
    KILL_IN_BALANCING,
    FREEZE,
    LOSE_COPIES_WITH_DISK,
    /* These need a job on one host, and on three. */
    CORRUPT_OWN_COPY,
    LOSE_HOST,
    LOSE_SECOND_HOST,
    /* Each of these has a job to itself. */
    FILL_SHARED_MEMORY,
    LOSE_COPIES,
    FAULTS
};

extern const char *const fault_names[FAULTS];

enum app_name { PIC, AMR, STENCIL, MESH, QUEENS, APPS };

/* The app and its arguments. The first two write the file "series". */
extern const char *const *const app_commands[APPS];

enum { MOST_FAULTS = 7 };

struct plan {
    uint64_t seed; /* for all that is left open here */
    enum app_name app;
    size_t count;
    enum fault faults[MOST_FAULTS];
};

bool plan_has(const struct plan *plan, enum fault fault);

/* As one word, and back. */
const char *plan_text(const struct plan *plan);
struct plan plan_of(const char *text);

/* A number below `limit`. */
size_t draw(uint64_t *random, size_t limit);

#endif
