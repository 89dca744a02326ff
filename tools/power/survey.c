/* `tern power`: what this host offers to a job on the processors that the command itself may use.
 */
#include "power/hardware.h"
#include "runtime/link/channel.h"
#include "runtime/link/loop.h"
#include "tools/command.h"
#include "tools/power/power.h"

#include <math.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { MEASURING_MICROSECONDS = 100000 };

static const struct {
    const char *key, *title, *means;
    hardware_ability *works;
} abilities[] = {
    {"read_temperature", "read temperatures", "libsensors", hardware_reads_temperature},
    {"read_frequency", "read frequencies", "cpufreq", hardware_reads_frequency},
    {"read_energy", "read energy", "RAPL", hardware_reads_energy},
    {"set_frequency", "set frequencies", "cpufreq", hardware_sets_frequency},
    {"limit_power", "limit packages", "RAPL", hardware_limits_power},
};

static json_t *survey_abilities(const struct hardware *hardware) {
    cpu_set_t cpus = {};
    (void)sched_getaffinity(0, sizeof cpus, &cpus);
    json_t *all = json_object();
    for (size_t i = 0; i < COUNT_OF(abilities); i++) {
        struct problem problem;
        const bool works = abilities[i].works(hardware, &cpus, &problem);
        json_object_set_new(all, abilities[i].key,
                            json_pack("{sb ss so*}", "available", works, "through",
                                      abilities[i].means, "why_not",
                                      works ? nullptr : json_lossy(problem.text)));
    }
    return all;
}

static json_t *part(const char *name, const cpu_set_t *cpus) {
    char *text = cpus_text(cpus);
    json_t *json = json_pack("{so ss}", "name", json_lossy(name), "cpus", text);
    free(text);
    return json;
}

static void set_figure(json_t *json, const char *key, double figure) {
    json_object_set_new(json, key, isfinite(figure) ? json_real(figure) : json_null());
}

static json_t *survey_sensors(const struct sensors *sensors) {
    json_t *list = json_array();
    for (size_t i = 0; i < sensors->count; i++) {
        json_t *json = part(sensors->at[i].name, &sensors->at[i].cpus);
        set_figure(json, "celsius", sensor_celsius(&sensors->at[i]));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *survey_policies(const struct hardware *hardware) {
    json_t *list = json_array();
    for (size_t i = 0; i < hardware->policy_count; i++) {
        const struct policy *policy = &hardware->policies[i];
        const struct ladder ladder = cpufreq_ladder(policy);
        json_t *json = part(base_name(policy->folder.text), &policy->cpus);
        set_figure(json, "hertz", cpufreq_hertz(policy));
        set_figure(json, "lowest_hertz", ladder.states[0].hertz);
        set_figure(json, "highest_hertz", ladder_top_hertz(&ladder));
        json_object_set_new(json, "states", json_integer(ladder.count));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *survey_zones(const struct hardware *hardware) {
    json_t *list = json_array();
    const double began = real_seconds();
    for (size_t i = 0; i < hardware->zone_count; i++)
        (void)rapl_take_joules(&hardware->zones[i]);
    if (hardware->zone_count)
        usleep(MEASURING_MICROSECONDS);
    for (size_t i = 0; i < hardware->zone_count; i++) {
        struct zone *zone = &hardware->zones[i];
        json_t *json = part(base_name(zone->folder.text), &zone->cpus);
        json_object_set_new(json, "socket", json_integer(zone->package));
        json_object_set_new(json, "memory", json_boolean(zone->is_memory));
        set_figure(json, "watts",
                   zone->counting ? rapl_take_joules(zone) / (real_seconds() - began) : NAN);
        set_figure(json, "limit_watts", rapl_limit_watts(zone));
        json_array_append_new(list, json);
    }
    return list;
}

/* Variorum gives -1 for what isn't measured. */
static void add_watts(json_t *json, const char *key, const json_t *watts) {
    const double before = json_real_value(json_object_get(json, key));
    if (json_is_real(watts))
        json_object_set_new(json, key, json_real(fmax(0, before) + json_real_value(watts)));
}

static json_t *as_variorum(const char *host, const json_t *zones) {
    struct timeval now;
    gettimeofday(&now, nullptr);
    json_t *node = json_pack("{sI sf}", "timestamp", (json_int_t)now.tv_sec * 1000000 + now.tv_usec,
                             "power_node_watts", -1.0);
    for (size_t i = 0; i < json_array_size(zones); i++) {
        const json_t *zone = json_array_get(zones, i), *watts = json_object_get(zone, "watts");
        char name[32];
        snprintf(name, sizeof name, "socket_%d", (int)field_whole(zone, "socket"));
        if (!json_object_get(node, name))
            json_object_set_new(
                node, name, json_pack("{sf sf}", "power_cpu_watts", -1.0, "power_mem_watts", -1.0));
        add_watts(json_object_get(node, name),
                  field_flag(zone, "memory") ? "power_mem_watts" : "power_cpu_watts", watts);
        add_watts(node, "power_node_watts", watts);
    }
    return json_pack("{so}", host, node);
}

static json_t *survey(const struct hardware *hardware) {
    char name[HOST_NAME_MAX + 1] = "";
    (void)gethostname(name, sizeof name - 1);
    json_t *host = json_lossy(name), *able = survey_abilities(hardware);
    json_t *zones = survey_zones(hardware);
    const bool by_frequency = field_flag(json_object_get(able, "set_frequency"), "available");
    return json_pack("{so ss so so so so so}", "host", host, "control",
                     by_frequency ? "cpufreq" : "sleeping", "abilities", able, "sensors",
                     survey_sensors(&hardware->sensors), "policies", survey_policies(hardware),
                     "zones", zones, "power", as_variorum(json_string_value(host), zones));
}

static void print_parts(const json_t *list, const char *key, double unit, const char *unit_name) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *each = json_array_get(list, i), *figure = json_object_get(each, key);
        printf("%s%-36s CPUs %-12s", i ? "" : "\n", field_text(each, "name"),
               field_text(each, "cpus"));
        if (json_is_real(figure))
            printf(" %6.1f %s", json_real_value(figure) / unit, unit_name);
        else
            printf(" unreadable");
        if (json_object_get(each, "states"))
            printf(", from %.1f to %.1f", field_real(each, "lowest_hertz") / unit,
                   field_real(each, "highest_hertz") / unit);
        if (json_is_real(json_object_get(each, "limit_watts")))
            printf(", limit %.0f", field_real(each, "limit_watts"));
        puts(field_flag(each, "memory") ? ", memory" : "");
    }
}

static void print(const json_t *json) {
    printf("On %s, Tern can:\n", field_text(json, "host"));
    for (size_t i = 0; i < COUNT_OF(abilities); i++) {
        const json_t *able = json_object_get(json_object_get(json, "abilities"), abilities[i].key);
        if (field_flag(able, "available"))
            printf("  %-18s yes, through %s\n", abilities[i].title, abilities[i].means);
        else
            printf("  %-18s no: %s\n", abilities[i].title, field_text(able, "why_not"));
    }
    printf("  %-18s yes, by %s\n", "slow ranks down", field_text(json, "control"));
    print_parts(json_object_get(json, "sensors"), "celsius", 1, "C");
    print_parts(json_object_get(json, "policies"), "hertz", 1e9, "GHz");
    print_parts(json_object_get(json, "zones"), "watts", 1, "W");
}

int power_survey(bool as_json) {
    struct hardware hardware;
    struct problem problem;
    if (!hardware_find(&hardware, &problem))
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    json_t *json = survey(&hardware);
    hardware_free(&hardware);
    if (as_json) {
        json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
        putchar('\n');
    } else {
        print(json);
    }
    json_decref(json);
    return EXIT_SUCCESS;
}
