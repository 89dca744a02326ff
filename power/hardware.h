/* All that this host offers, and why it doesn't offer the rest. */
#ifndef POWER_HARDWARE_H
#define POWER_HARDWARE_H

#include "power/cpufreq.h"
#include "power/rapl.h"
#include "power/sensors.h"

struct hardware {
    struct sensors sensors;
    struct policy *policies;
    struct zone *zones;
    size_t policy_count, zone_count;
};

bool hardware_find(struct hardware *hardware, struct problem *problem);
void hardware_free(struct hardware *hardware);

/* Each tells whether something works for all these processors, or else why not and the remedy. A
 * control works only if it reaches no other processor. */
typedef bool hardware_ability(const struct hardware *hardware, const cpu_set_t *cpus,
                              struct problem *problem);
hardware_ability hardware_reads_temperature, hardware_reads_frequency, hardware_reads_energy,
    hardware_sets_frequency, hardware_limits_power;

/* The highest of their sensors; NAN if there is none, or if any fails. */
double hardware_celsius(const struct hardware *hardware, const cpu_set_t *cpus);

#endif
