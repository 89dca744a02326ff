/* Energy counters and power limits, through powercap's RAPL zones. */
#ifndef POWER_RAPL_H
#define POWER_RAPL_H

#include "power/cpus.h"
#include "power/journal.h"
#include "power/sysfs.h"

/* A package, one die of it, or the memory of either. */
struct zone {
    struct sysfs_path folder;
    struct sysfs_path limit_path; /* of the long-term limit; empty if it has none */
    cpu_set_t cpus;
    unsigned package;
    bool is_memory;
    uint64_t range, counter; /* in microjoules */
    bool counting;           /* `counter` holds a reading */
    struct claim *limit, *enabled;
};

/* Leaves out zones that count the same energy again. Free the list. */
struct zone *rapl_find(hwloc_topology_t topology, size_t *count);

struct sysfs_path rapl_counter_path(const struct zone *zone);

/* Since the last call that succeeded; 0 for the first. NAN, and errno, if there is no telling. */
double rapl_take_joules(struct zone *zone);

/* For the writer, the original one. NAN if there is none. */
double rapl_limit_watts(const struct zone *zone);

/* Both set errno if they fail. */
bool rapl_claim(struct zone *zone);
bool rapl_limit(const struct zone *zone, double watts);

#endif
