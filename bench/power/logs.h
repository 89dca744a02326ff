/* What the files of --tern-power-log say about a whole job. */
#ifndef BENCH_POWER_LOGS_H
#define BENCH_POWER_LOGS_H

enum { CHIPS = 2 };

struct logged {
    double hottest;
    double capacity;   /* the chips' mean speeds, added up */
    double peak_watts; /* in any one second, or in the whole of a shorter run */
    double sampling;   /* the share of its time that the worst chip spent on it */
};

/* Removes the files and their folder. */
struct logged logs_consume(const char *folder);

#endif
