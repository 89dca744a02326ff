#include "power/rapl.h"

#include "runtime/controller.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { MOST_CONSTRAINTS = 8 };

/* Constraints are numbered as they come, so only the name tells which is which. */
static struct sysfs_path find_limit(const char *folder) {
    for (int i = 0; i < MOST_CONSTRAINTS; i++) {
        char file[48], name[32];
        snprintf(file, sizeof file, "constraint_%d_name", i);
        if (!sysfs_read_text(sysfs_path(folder, file).text, name, sizeof name) ||
            strcmp(name, "long_term") != 0)
            continue;
        snprintf(file, sizeof file, "constraint_%d_power_limit_uw", i);
        return sysfs_path(folder, file);
    }
    return (struct sysfs_path){""};
}

static bool place_package(struct zone *zone, hwloc_topology_t topology, const char *name) {
    if (!starts_with(name, "package-"))
        return false;
    char *rest;
    zone->package = (unsigned)strtoul(name + strlen("package-"), &rest, 10);
    if (starts_with(rest, "-die-"))
        zone->cpus = cpus_of_part(topology, zone->package, HWLOC_OBJ_DIE,
                                  (unsigned)strtoul(rest + strlen("-die-"), nullptr, 10));
    if (!CPU_COUNT(&zone->cpus))
        zone->cpus = cpus_of_package(topology, zone->package);
    zone->limit_path = find_limit(zone->folder.text);
    return CPU_COUNT(&zone->cpus);
}

static bool place_memory(struct zone *zone, const struct zone *parent, const char *name) {
    const size_t length = strlen(parent->folder.text);
    zone->is_memory = true;
    zone->package = parent->package;
    zone->cpus = parent->cpus;
    return !strcmp(name, "dram") && starts_with(zone->folder.text, parent->folder.text) &&
           zone->folder.text[length] == ':';
}

struct zone *rapl_find(hwloc_topology_t topology, size_t *count) {
    size_t folder_count;
    struct sysfs_path *folders = sysfs_list(SYSFS_POWERCAP, "intel-rapl:*", &folder_count);
    struct zone *zones = must(calloc(folder_count + 1, sizeof *zones));
    *count = 0;
    /* A zone's children follow it. */
    for (size_t i = 0; i < folder_count; i++) {
        struct zone zone = {.folder = folders[i]};
        char name[48];
        (void)sysfs_read_text(sysfs_path(zone.folder.text, "name").text, name, sizeof name);
        (void)sysfs_read(sysfs_path(zone.folder.text, "max_energy_range_uj").text, &zone.range);
        if (place_package(&zone, topology, name) ||
            (*count && place_memory(&zone, &zones[*count - 1], name)))
            zones[(*count)++] = zone;
    }
    free(folders);
    return zones;
}

struct sysfs_path rapl_counter_path(const struct zone *zone) {
    return sysfs_path(zone->folder.text, "energy_uj");
}

double rapl_take_joules(struct zone *zone) {
    uint64_t now;
    if (!sysfs_read(rapl_counter_path(zone).text, &now))
        return NAN;
    const uint64_t before = zone->counting ? zone->counter : now;
    zone->counter = now;
    zone->counting = true;
    if (now >= before)
        return 1e-6 * (double)(now - before);
    errno = ERANGE;
    return zone->range >= before ? 1e-6 * (double)(zone->range - before + now) : NAN;
}

double rapl_limit_watts(const struct zone *zone) {
    uint64_t microwatts = 0;
    if (zone->limit)
        microwatts = journal_original(zone->limit);
    else
        (void)sysfs_read(zone->limit_path.text, &microwatts);
    return microwatts ? 1e-6 * (double)microwatts : NAN;
}

/* Writing a limit doesn't switch it on. */
bool rapl_claim(struct zone *zone) {
    const struct sysfs_path enabled = sysfs_path(zone->folder.text, "enabled");
    uint64_t on = 1;
    (void)sysfs_read(enabled.text, &on);
    if (!sysfs_is_writable(zone->limit_path.text))
        return false;
    zone->enabled = sysfs_is_writable(enabled.text) ? journal_claim(enabled.text) : nullptr;
    zone->limit = on || zone->enabled ? journal_claim(zone->limit_path.text) : nullptr;
    return zone->limit;
}

bool rapl_limit(const struct zone *zone, double watts) {
    const uint64_t original = journal_original(zone->limit);
    /* Whole watts spare the hardware a write at each small change. */
    const double microwatts = 1e6 * ceil(watts);
    if (original && microwatts >= (double)original)
        return journal_write(zone->limit, original);
    return journal_write(zone->limit, (uint64_t)microwatts) &&
           (!zone->enabled || journal_write(zone->enabled, 1));
}
