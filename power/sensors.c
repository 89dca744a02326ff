#include "power/sensors.h"

#include <math.h>

#ifdef TERN_HAS_SENSORS

#include <sensors/error.h>
#include <sensors/sensors.h>
#include <string.h>

static constexpr double HOTTEST_CREDIBLE = 150;

struct search {
    hwloc_topology_t topology;
    struct sensors *found;
};

/* The temperatures of one of libsensors' chips, in turn. Start zeroed but for the chip. */
struct walk {
    const sensors_chip_name *chip;
    int position, input;
    char label[48];
};

static bool walk_on(struct walk *walk) {
    for (const sensors_feature *feature;
         (feature = sensors_get_features(walk->chip, &walk->position));) {
        const sensors_subfeature *input =
            sensors_get_subfeature(walk->chip, feature, SENSORS_SUBFEATURE_TEMP_INPUT);
        char *label = input ? sensors_get_label(walk->chip, feature) : nullptr;
        if (!label)
            continue;
        snprintf(walk->label, sizeof walk->label, "%s", label);
        free(label);
        walk->input = input->number;
        return true;
    }
    return false;
}

static bool is_numbered(const char *label, const char *prefix, unsigned *number) {
    if (!starts_with(label, prefix))
        return false;
    *number = (unsigned)strtoul(label + strlen(prefix), nullptr, 10);
    return true;
}

static void add(struct sensors *found, const struct walk *walk, enum scope scope, cpu_set_t cpus) {
    struct sensor sensor = {.cpus = cpus, .scope = scope, .chip = walk->chip, .input = walk->input};
    char chip[40] = "";
    sensors_snprintf_chip_name(chip, sizeof chip, walk->chip);
    snprintf(sensor.name, sizeof sensor.name, "%s %s", chip, walk->label);
    found->at = must(reallocarray(found->at, found->count + 1, sizeof *found->at));
    found->at[found->count++] = sensor;
}

/* Labels give the topology's ids, which have gaps and repeat in each package. */
static void add_coretemp(const struct search *search, const sensors_chip_name *chip) {
    unsigned package = (unsigned)chip->addr, core;
    for (struct walk walk = {.chip = chip}; walk_on(&walk);)
        if (is_numbered(walk.label, "Package id ", &package) ||
            is_numbered(walk.label, "Physical id ", &package))
            break;
    for (struct walk walk = {.chip = chip}; walk_on(&walk);)
        if (is_numbered(walk.label, "Core ", &core))
            add(search->found, &walk, SCOPE_CORE,
                cpus_of_part(search->topology, package, HWLOC_OBJ_CORE, core));
        else
            add(search->found, &walk, SCOPE_PACKAGE, cpus_of_package(search->topology, package));
}

/* Nothing names a k10temp's package, but their PCI addresses are in the packages' order. */
static cpu_set_t cpus_of_k10temp(hwloc_topology_t topology, const sensors_chip_name *chip) {
    int all = 0, earlier = 0, position = 0;
    for (const sensors_chip_name *other; (other = sensors_get_detected_chips(nullptr, &position));)
        if (!strcmp(other->prefix, chip->prefix)) {
            all++;
            earlier += other->addr < chip->addr;
        }
    const int packages = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE);
    if (packages < 1 || all < packages || all % packages)
        return cpus_of(topology, hwloc_get_root_obj(topology));
    return cpus_of(topology, hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE,
                                                   (unsigned)(earlier * packages / all)));
}

/* Tctl is for the fans, and may be offset. */
static void add_k10temp(const struct search *search, const sensors_chip_name *chip) {
    const cpu_set_t cpus = cpus_of_k10temp(search->topology, chip);
    for (struct walk walk = {.chip = chip}; walk_on(&walk);)
        add(search->found, &walk, strcmp(walk.label, "Tctl") ? SCOPE_PACKAGE : SCOPE_FAN, cpus);
}

/* A zone names no processors, and only its name tells it from a disk's or a battery's. */
static void add_zone(const struct search *search, const sensors_chip_name *chip) {
    static const char *const marks[] = {"cpu", "core", "cluster", "soc", "pkg", "package"};
    enum scope scope = strcmp(chip->prefix, "acpitz") ? SCOPES : SCOPE_ZONE;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        scope = strcasestr(chip->prefix, marks[i]) ? SCOPE_CPU_ZONE : scope;
    for (struct walk walk = {.chip = chip}; scope != SCOPES && walk_on(&walk);)
        add(search->found, &walk, scope,
            cpus_of(search->topology, hwloc_get_root_obj(search->topology)));
}

static void keep_closest(struct sensors *sensors) {
    struct sensor *kept = must(calloc(sensors->count + 1, sizeof *kept));
    size_t count = 0;
    cpu_set_t covered;
    CPU_ZERO(&covered);
    for (enum scope scope = 0; scope < SCOPES; scope++) {
        const cpu_set_t by_better = covered;
        for (size_t i = 0; i < sensors->count; i++) {
            struct sensor sensor = sensors->at[i];
            if (sensor.scope != scope || cpus_within(&sensor.cpus, &by_better))
                continue;
            CPU_OR(&covered, &covered, &sensor.cpus);
            CPU_OR(&sensor.cpus, &sensor.cpus, &by_better);
            CPU_XOR(&sensor.cpus, &sensor.cpus, &by_better);
            kept[count++] = sensor;
        }
    }
    free(sensors->at);
    sensors->at = kept;
    sensors->count = count;
}

void sensors_find(struct sensors *sensors, hwloc_topology_t topology) {
    *sensors = (struct sensors){};
    const int error = sensors_init(nullptr);
    if (error) {
        problem_set(&sensors->lack, "libsensors can't start (%s); check /sys and /etc/sensors.d",
                    sensors_strerror(error));
        return;
    }
    sensors->open = true;
    problem_set(&sensors->lack, "libsensors finds no sensor for the processor; load the coretemp "
                                "or k10temp module, which most virtual machines can't");
    const struct search search = {topology, sensors};
    int position = 0;
    for (const sensors_chip_name *chip; (chip = sensors_get_detected_chips(nullptr, &position));)
        if (!strcmp(chip->prefix, "coretemp"))
            add_coretemp(&search, chip);
        else if (!strcmp(chip->prefix, "k10temp"))
            add_k10temp(&search, chip);
        else
            add_zone(&search, chip);
    keep_closest(sensors);
}

void sensors_free(struct sensors *sensors) {
    if (sensors->open)
        sensors_cleanup();
    free(sensors->at);
    *sensors = (struct sensors){};
}

double sensor_celsius(const struct sensor *sensor) {
    double celsius;
    const bool read = !sensors_get_value(sensor->chip, sensor->input, &celsius);
    return read && celsius > 0 && celsius <= HOTTEST_CREDIBLE ? celsius : NAN;
}

#else

void sensors_find(struct sensors *sensors, hwloc_topology_t) {
    *sensors = (struct sensors){};
    problem_set(&sensors->lack, "Tern was built without libsensors; install libsensors-dev or "
                                "lm_sensors-devel, and build it again");
}

void sensors_free(struct sensors *) {}

double sensor_celsius(const struct sensor *) {
    return NAN;
}

#endif
