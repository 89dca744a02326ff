/* What the power controller tells the runtime about this rank's hardware, and needs from it. */
#ifndef RUNTIME_TELEMETRY_MACHINE_H
#define RUNTIME_TELEMETRY_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* Each figure is NAN where it isn't measured. Power and energy are this rank's share. */
struct reading {
    double celsius, hertz, watts;
    double joules; /* since this process began to run */
    bool simulated;
    double hottest, mean_hertz; /* of all samples since then */
};

/* The latest. */
struct reading telemetry_reading(void);
void telemetry_set_reading(struct reading reading);

/* How far a rank has been slowed on purpose. Each figure is 1 at full speed. */
struct slowdown {
    double clock;    /* the processor's rate, which measuring then doesn't count again */
    double handlers; /* the work in a second of a handler's measured time */
    double capacity; /* for the balancer, which answers a change at once; 0 vacates the rank */
};

void telemetry_set_slowdown(struct slowdown slowdown);

/* Holds the rank up between two handlers, at no object's cost. Returns how long that took. */
double telemetry_rest(double seconds, bool spinning);

/* Whether some ranks of this host have to share a processor. */
bool telemetry_is_crowded(void);

/* Where this rank's time has gone. Only differences mean anything. */
struct time_spent {
    double all;
    double handlers, paused;
    double asleep; /* for want of work */
    uint64_t calls;
    uint64_t arrivals, objects; /* while both stay the same, so do the objects here */
};

struct time_spent telemetry_time_spent(void);

struct entry_time {
    const char *name; /* empty for a number that no entry has */
    double seconds;
    uint64_t calls;
};

size_t telemetry_entry_count(void);
struct entry_time telemetry_entry_time(size_t entry);

#endif
