#include "power/cpufreq.h"

#include "runtime/controller.h"

#include <math.h>

enum { STEP_KHZ = 100000, TURBO_MARK_KHZ = 1000, LONGEST_TABLE = 256 };

static uint64_t read_khz(const struct policy *policy, const char *name) {
    uint64_t khz;
    return sysfs_read(sysfs_path(policy->folder.text, name).text, &khz) ? khz : 0;
}

struct policy *cpufreq_find(size_t *count) {
    size_t folder_count;
    struct sysfs_path *folders = sysfs_list(SYSFS_CPUFREQ, "policy[0-9]*", &folder_count);
    struct policy *policies = must(calloc(folder_count + 1, sizeof *policies));
    *count = 0;
    for (size_t i = 0; i < folder_count; i++) {
        uint64_t cpus[CPU_SETSIZE];
        const size_t online =
            sysfs_read_list(sysfs_path(folders[i].text, "affected_cpus").text, cpus, CPU_SETSIZE);
        if (!online)
            continue;
        struct policy *policy = &policies[(*count)++];
        policy->folder = folders[i];
        for (size_t cpu = 0; cpu < online; cpu++)
            CPU_SET(cpus[cpu], &policy->cpus);
        policy->least_khz =
            MAX_OF(read_khz(policy, "scaling_min_freq"), read_khz(policy, "cpuinfo_min_freq"));
    }
    free(folders);
    return policies;
}

double cpufreq_hertz(const struct policy *policy) {
    const uint64_t khz = read_khz(policy, "scaling_cur_freq");
    return khz ? 1e3 * (double)khz : NAN;
}

struct sysfs_path cpufreq_ceiling_path(const struct policy *policy) {
    return sysfs_path(policy->folder.text, "scaling_max_freq");
}

static int compare_khz(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* In rising order, and below the ceiling. */
static size_t list_steps(const struct policy *policy, uint64_t ceiling, uint64_t *khz) {
    size_t count = sysfs_read_list(
        sysfs_path(policy->folder.text, "scaling_available_frequencies").text, khz, LONGEST_TABLE);
    if (!count && policy->least_khz)
        for (; count < LONGEST_TABLE; count++)
            khz[count] = policy->least_khz + count * STEP_KHZ;
    qsort(khz, count, sizeof *khz, compare_khz);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        /* acpi-cpufreq lists all of turbo as 1 MHz more. The two then count as the one top state.
         */
        if (khz[i] >= policy->least_khz && khz[i] + TURBO_MARK_KHZ < ceiling &&
            (!kept || khz[i] > khz[kept - 1]))
            khz[kept++] = khz[i];
    return kept;
}

struct ladder cpufreq_ladder(const struct policy *policy) {
    const uint64_t ceiling =
        policy->ceiling ? journal_original(policy->ceiling) : read_khz(policy, "scaling_max_freq");
    uint64_t khz[LONGEST_TABLE];
    const size_t count = list_steps(policy, ceiling, khz);
    const size_t stride = 1 + count / (LADDER_MOST_STATES - 1);
    struct ladder ladder = {};
    for (size_t i = 0; i < count; i += stride)
        ladder.states[ladder.count++].hertz = 1e3 * (double)khz[i];
    ladder.states[ladder.count++].hertz = 1e3 * (double)ceiling;
    return ladder;
}

bool cpufreq_claim(struct policy *policy) {
    const struct sysfs_path path = cpufreq_ceiling_path(policy);
    policy->ceiling = sysfs_is_writable(path.text) ? journal_claim(path.text) : nullptr;
    return policy->ceiling;
}

bool cpufreq_limit(const struct policy *policy, double hertz) {
    const double khz = fmax(round(hertz / 1e3), (double)policy->least_khz);
    return journal_write(policy->ceiling,
                         (uint64_t)fmin(khz, (double)journal_original(policy->ceiling)));
}
