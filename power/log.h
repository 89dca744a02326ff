/* --tern-power-log: a CSV file for each chip, with a row for each sample. */
#ifndef POWER_LOG_H
#define POWER_LOG_H

#include "power/platform.h"

/* About the seconds that ended at `time`. */
struct log_row {
    double time, seconds;
    struct measurement measured;
    double speed, allowance;
    double cost; /* the seconds that the sample before took */
    bool vacated, simulated;
};

struct log;

/* Returns nullptr and sets errno if it fails. */
struct log *log_open(const char *folder, int process, bool appending);
void log_add(struct log *log, const struct log_row *row);

/* Returns 0, or the errno of the first write that failed. */
int log_close(struct log *log);

#endif
