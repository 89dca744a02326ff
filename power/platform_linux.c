/* The real machine: libsensors, cpufreq and RAPL together. */
#include "power/hardware.h"
#include "power/platform.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Until the first measurement, where no limit hints at the truth. */
static constexpr double GUESSED_WATTS_A_CPU = 10;

static struct {
    struct hardware hardware;
    cpu_set_t cpus; /* of the chip */
    struct ladder ladder;
    double joules; /* that zones have counted while another failed */
} machine;

#define EACH_OF_CHIP(type, item, list, count)                                                \
    for (struct type *item = machine.hardware.list; /* NOLINT(bugprone-macro-parentheses) */ \
         (item) < machine.hardware.list + machine.hardware.count; (item)++)                  \
        if (cpus_in_common(&(item)->cpus, &machine.cpus))
#define EACH_POLICY(item) EACH_OF_CHIP(policy, item, policies, policy_count)
#define EACH_ZONE(item) EACH_OF_CHIP(zone, item, zones, zone_count)

static bool open_machine(const struct power_options *, int, struct problem *problem) {
    return hardware_find(&machine.hardware, problem);
}

static bool lacks(const char *what, const struct problem *cause, struct problem *problem) {
    return problem_set(problem, "%s: %s. To try it without, add --tern-platform=sim", what,
                       cause->text);
}

static bool lacks_frequency(const struct problem *cause, struct problem *problem) {
    return lacks("--tern-energy needs to set the frequency", cause, problem);
}

/* Whether a policy is all the job's is known only once the ranks are grouped. */
static bool check(struct demands demands, const cpu_set_t *cpus, struct problem *problem) {
    const struct hardware *hardware = &machine.hardware;
    cpu_set_t reached = *cpus;
    for (size_t i = 0; i < hardware->policy_count; i++)
        if (cpus_in_common(&hardware->policies[i].cpus, cpus))
            CPU_OR(&reached, &reached, &hardware->policies[i].cpus);
    struct problem cause;
    if (demands.temperature && !hardware_reads_temperature(hardware, cpus, &cause))
        return lacks("--tern-max-temp needs a temperature sensor", &cause, problem);
    if (demands.frequency && !hardware_sets_frequency(hardware, &reached, &cause))
        return lacks_frequency(&cause, problem);
    if ((demands.cap || demands.energy) && !hardware_reads_energy(hardware, cpus, &cause))
        return lacks(demands.cap ? "a power cap needs an energy counter"
                                 : "--tern-energy needs an energy counter",
                     &cause, problem);
    return true;
}

static double least_watts(void) {
    return 0;
}

/* Puts all ranks that touch these processors on one chip. */
static void join(const cpu_set_t *shared, const cpu_set_t *ranks, int count, int *first) {
    int kept = -1;
    for (int rank = 0; rank < count; rank++) {
        if (!cpus_in_common(&ranks[rank], shared))
            continue;
        const int other = kept < 0 ? first[rank] : kept;
        const int gone = MAX_OF(other, first[rank]);
        kept = MIN_OF(other, first[rank]);
        for (int i = 0; gone != kept && i < count; i++)
            first[i] = first[i] == gone ? kept : first[i];
    }
}

static void group(struct demands demands, const cpu_set_t *ranks, int count, int *first) {
    const struct hardware *hardware = &machine.hardware;
    for (int rank = 0; rank < count; rank++)
        first[rank] = rank;
    for (int rank = 0; rank < count; rank++)
        join(&ranks[rank], ranks, count, first);
    for (size_t i = 0; i < hardware->sensors.count; i++)
        join(&hardware->sensors.at[i].cpus, ranks, count, first);
    for (size_t i = 0; i < hardware->policy_count; i++)
        join(&hardware->policies[i].cpus, ranks, count, first);
    for (size_t i = 0; demands.cap && i < hardware->zone_count; i++)
        join(&hardware->zones[i].cpus, ranks, count, first);
}

/* Where cores differ, the fastest give the states, and the others keep in proportion. */
static bool take_policies(struct problem *problem) {
    if (!hardware_sets_frequency(&machine.hardware, &machine.cpus, problem))
        return false;
    struct ladder fastest = {.count = 1};
    EACH_POLICY(policy) {
        if (!cpufreq_claim(policy))
            return problem_set(problem, "cannot take charge of %s through the journal in %s: %s",
                               base_name(policy->folder.text), journal_place(),
                               errno == EWOULDBLOCK ? "another job has it" : strerror(errno));
        const struct ladder ladder = cpufreq_ladder(policy);
        if (ladder.count == 1)
            return problem_set(problem, "%s has no room under its ceiling; lower scaling_min_freq",
                               base_name(policy->folder.text));
        if (ladder_top_hertz(&ladder) > ladder_top_hertz(&fastest))
            fastest = ladder;
    }
    machine.ladder = fastest;
    return true;
}

static bool take_limits(void) {
    struct problem ignored;
    bool taken = hardware_limits_power(&machine.hardware, &machine.cpus, &ignored);
    EACH_ZONE(zone) {
        taken = taken && (zone->is_memory || rapl_claim(zone));
    }
    return taken;
}

/* A counter can't tell whose work it measures, so processors count alike. */
static double share_of(const struct zone *zone) {
    return (double)cpus_in_common(&zone->cpus, &machine.cpus) / CPU_COUNT(&zone->cpus);
}

static double guess_top_watts(void) {
    double watts = 0;
    EACH_ZONE(zone) {
        watts += zone->is_memory ? 0 : share_of(zone) * rapl_limit_watts(zone);
    }
    const double most = GUESSED_WATTS_A_CPU * CPU_COUNT(&machine.cpus);
    return watts > 0 ? fmin(watts, 4 * most) : most;
}

static void release(void) {
    journal_release();
    EACH_POLICY(policy) {
        policy->ceiling = nullptr;
    }
    EACH_ZONE(zone) {
        zone->limit = zone->enabled = nullptr;
        zone->counting = false;
    }
}

static bool take(struct demands demands, const cpu_set_t *cpus, struct chip *chip,
                 struct problem *problem) {
    *chip = (struct chip){};
    machine.cpus = *cpus;
    machine.joules = 0;
    machine.ladder = (struct ladder){.count = 1};
    if ((demands.temperature || demands.cap || demands.frequency) &&
        !take_policies(&chip->why_sleeping)) {
        release();
        if (demands.frequency)
            return lacks_frequency(&chip->why_sleeping, problem);
    }
    chip->has_power_limit = demands.cap && take_limits();
    ladder_guess_watts(&machine.ladder, guess_top_watts());
    chip->ladder = machine.ladder;
    EACH_ZONE(zone) {
        (void)rapl_take_joules(zone);
    }
    return true;
}

static double take_joules(void) {
    bool any = false, failed = false;
    EACH_ZONE(zone) {
        const double joules = rapl_take_joules(zone);
        any = true;
        failed |= isnan(joules) != 0;
        machine.joules += isnan(joules) ? 0 : share_of(zone) * joules;
    }
    if (!any || failed)
        return NAN;
    const double joules = machine.joules;
    machine.joules = 0;
    return joules;
}

static double mean_hertz(void) {
    double sum = 0, count = 0;
    EACH_POLICY(policy) {
        sum += cpufreq_hertz(policy);
        count++;
    }
    return count > 0 ? sum / count : NAN;
}

static struct measurement measure(double, double) {
    return (struct measurement){hardware_celsius(&machine.hardware, &machine.cpus), mean_hertz(),
                                take_joules()};
}

/* A limit that the firmware has locked is no loss: the frequency or sleep holds the cap anyway. */
static bool apply(struct setting setting, double watts) {
    const double speed = ladder_state_speed(&machine.ladder, setting.state);
    bool set = true;
    EACH_POLICY(policy) {
        if (policy->ceiling)
            set &= cpufreq_limit(policy, speed * 1e3 * (double)journal_original(policy->ceiling));
    }
    EACH_ZONE(zone) {
        if (zone->limit && isfinite(watts))
            (void)rapl_limit(zone, watts * CPU_COUNT(&zone->cpus) / CPU_COUNT(&machine.cpus));
    }
    return set;
}

static void close_machine(void) {
    hardware_free(&machine.hardware);
}

const struct platform linux_platform = {
    .frequency_control = "cpufreq",
    .open = open_machine,
    .check = check,
    .least_watts = least_watts,
    .group = group,
    .take = take,
    .measure = measure,
    .apply = apply,
    .release = release,
    .close = close_machine,
};
