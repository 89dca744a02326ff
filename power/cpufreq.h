/* Frequencies, through cpufreq. Tern lowers only the ceiling, which every driver and governor
 * honours, and never below the floor that it finds. */
#ifndef POWER_CPUFREQ_H
#define POWER_CPUFREQ_H

#include "power/cpus.h"
#include "power/journal.h"
#include "power/ladder.h"
#include "power/sysfs.h"

/* Processors that share a frequency. */
struct policy {
    struct sysfs_path folder;
    cpu_set_t cpus;
    struct claim *ceiling; /* nullptr unless this process is its writer */
    uint64_t least_khz;
};

/* Those with a processor online. Free the list. */
struct policy *cpufreq_find(size_t *count);

/* NAN if it can't be read. */
double cpufreq_hertz(const struct policy *policy);

struct sysfs_path cpufreq_ceiling_path(const struct policy *policy);

/* The states between the floor and the ceiling: for the writer, the original one. No powers. */
struct ladder cpufreq_ladder(const struct policy *policy);

/* Both set errno if they fail. */
bool cpufreq_claim(struct policy *policy);
bool cpufreq_limit(const struct policy *policy, double hertz);

#endif
