#include "power/hardware.h"

#include <errno.h>
#include <math.h>
#include <string.h>

bool hardware_find(struct hardware *hardware, struct problem *problem) {
    *hardware = (struct hardware){};
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology))
        return problem_set(problem, "hwloc can't start: %s", strerror(errno));
    /* Without the processors of other jobs, any package would seem to be all ours. */
    const bool loaded =
        !hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) &&
        !hwloc_topology_load(topology);
    if (loaded) {
        sensors_find(&hardware->sensors, topology);
        hardware->policies = cpufreq_find(&hardware->policy_count);
        hardware->zones = rapl_find(topology, &hardware->zone_count);
    } else {
        problem_set(problem, "hwloc can't read this host's topology: %s", strerror(errno));
    }
    hwloc_topology_destroy(topology);
    return loaded;
}

void hardware_free(struct hardware *hardware) {
    sensors_free(&hardware->sensors);
    free(hardware->policies);
    free(hardware->zones);
    *hardware = (struct hardware){};
}

/* Adds a part's processors to those covered, if it bears on the wanted ones. */
static bool bears_on(const cpu_set_t *part, const cpu_set_t *wanted, cpu_set_t *covered) {
    if (!cpus_in_common(part, wanted))
        return false;
    CPU_OR(covered, covered, part);
    return true;
}

static bool complain_of_file(struct problem *problem, const char *verb, const char *path) {
    const bool denied = errno == EACCES || errno == EPERM;
    return problem_set(problem, "cannot %s %s (%s)%s", verb, path, strerror(errno),
                       denied ? "; run as root, or have a udev rule open that file to you" : "");
}

static bool complain_of_sharing(struct problem *problem, const char *folder,
                                const cpu_set_t *cpus) {
    char *text = cpus_text(cpus);
    problem_set(problem, "%s acts on CPUs %s, which aren't all the job's; give it all of them",
                base_name(folder), text);
    free(text);
    return false;
}

bool hardware_reads_temperature(const struct hardware *hardware, const cpu_set_t *cpus,
                                struct problem *problem) {
    cpu_set_t covered = {};
    for (size_t i = 0; i < hardware->sensors.count; i++) {
        const struct sensor *sensor = &hardware->sensors.at[i];
        if (bears_on(&sensor->cpus, cpus, &covered) && isnan(sensor_celsius(sensor)))
            return problem_set(problem,
                               "the sensor %s gives no temperature; see what `sensors` says",
                               sensor->name);
    }
    return cpus_within(cpus, &covered) || problem_set(problem, "%s", hardware->sensors.lack.text);
}

static bool has_policies(const cpu_set_t *cpus, const cpu_set_t *covered, struct problem *problem) {
    return cpus_within(cpus, covered) ||
           problem_set(problem, "the processor has no policy in " SYSFS_CPUFREQ
                                "; load a cpufreq driver, which most virtual machines can't");
}

bool hardware_reads_frequency(const struct hardware *hardware, const cpu_set_t *cpus,
                              struct problem *problem) {
    cpu_set_t covered = {};
    for (size_t i = 0; i < hardware->policy_count; i++) {
        const struct policy *policy = &hardware->policies[i];
        if (bears_on(&policy->cpus, cpus, &covered) && isnan(cpufreq_hertz(policy)))
            return complain_of_file(problem, "read the frequency in", policy->folder.text);
    }
    return has_policies(cpus, &covered, problem);
}

bool hardware_sets_frequency(const struct hardware *hardware, const cpu_set_t *cpus,
                             struct problem *problem) {
    cpu_set_t covered = {};
    for (size_t i = 0; i < hardware->policy_count; i++) {
        const struct policy *policy = &hardware->policies[i];
        const struct sysfs_path path = cpufreq_ceiling_path(policy);
        if (!bears_on(&policy->cpus, cpus, &covered))
            continue;
        if (!sysfs_is_writable(path.text))
            return complain_of_file(problem, "write", path.text);
        if (!cpus_within(&policy->cpus, cpus))
            return complain_of_sharing(problem, policy->folder.text, &policy->cpus);
    }
    return has_policies(cpus, &covered, problem);
}

static bool has_zones(const cpu_set_t *cpus, const cpu_set_t *covered, struct problem *problem) {
    return cpus_within(cpus, covered) ||
           problem_set(problem,
                       "the processor has no RAPL zone in " SYSFS_POWERCAP
                       "; load the intel_rapl_msr module, which most virtual machines can't");
}

bool hardware_reads_energy(const struct hardware *hardware, const cpu_set_t *cpus,
                           struct problem *problem) {
    cpu_set_t covered = {};
    for (size_t i = 0; i < hardware->zone_count; i++) {
        const struct sysfs_path path = rapl_counter_path(&hardware->zones[i]);
        uint64_t counter;
        if (bears_on(&hardware->zones[i].cpus, cpus, &covered) && !sysfs_read(path.text, &counter))
            return complain_of_file(problem, "read", path.text);
    }
    return has_zones(cpus, &covered, problem);
}

bool hardware_limits_power(const struct hardware *hardware, const cpu_set_t *cpus,
                           struct problem *problem) {
    cpu_set_t covered = {};
    for (size_t i = 0; i < hardware->zone_count; i++) {
        const struct zone *zone = &hardware->zones[i];
        if (zone->is_memory || !bears_on(&zone->cpus, cpus, &covered))
            continue;
        if (!*zone->limit_path.text)
            return problem_set(problem, "%s only measures: it has no long-term limit",
                               base_name(zone->folder.text));
        if (!sysfs_is_writable(zone->limit_path.text))
            return complain_of_file(problem, "write", zone->limit_path.text);
        if (!cpus_within(&zone->cpus, cpus))
            return complain_of_sharing(problem, zone->folder.text, &zone->cpus);
    }
    return has_zones(cpus, &covered, problem);
}

double hardware_celsius(const struct hardware *hardware, const cpu_set_t *cpus) {
    double hottest = NAN;
    for (size_t i = 0; i < hardware->sensors.count; i++) {
        if (!cpus_in_common(&hardware->sensors.at[i].cpus, cpus))
            continue;
        const double celsius = sensor_celsius(&hardware->sensors.at[i]);
        if (isnan(celsius))
            return NAN;
        hottest = fmax(hottest, celsius);
    }
    return hottest;
}
