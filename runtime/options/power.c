#include "runtime/options/flag.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What follows the prefix, or nullptr. */
static const char *after(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) ? nullptr : text + strlen(prefix);
}

/* Steps past a number, and the unit and spaces that may follow it. */
static bool take_number(const char **text, const char *unit, double least, double most,
                        double *number) {
    char *end;
    *number = strtod(*text, &end);
    if (end == *text)
        return false;
    *text = end + strspn(end, " ");
    const char *rest = after(*text, unit);
    if (rest)
        *text = rest + strspn(rest, " ");
    return *number >= least && *number <= most;
}

static bool read_quantity(const char *text, const char *unit, double least, double most,
                          double *number) {
    return take_number(&text, unit, least, most, number) && !*text;
}

static bool set_max_temp(struct options *options, const char *text) {
    return read_quantity(text, "C", 20, 125, &options->power.max_celsius);
}

static bool set_cap(struct options *options, const char *text) {
    return read_quantity(text, "W", 1, MOST_WATTS, &options->power.cap);
}

static bool set_ramp(struct options *options, const char *text) {
    return read_quantity(text, "W/s", 0.01, MOST_WATTS, &options->power.ramp);
}

static bool set_split(struct options *options, const char *text) {
    return flag_read_either(text, "steer", "equal", &options->power.equal_split);
}

static bool take_hertz(const char **text, double *hertz) {
    const bool good = take_number(text, "GHz", 0.1, 20, hertz);
    *hertz *= 1e9;
    return good;
}

static bool read_thresholds(const char *text, struct energy_policy *policy) {
    if (!take_hertz(&text, &policy->usual_hertz))
        return false;
    while (*text == ',' && policy->threshold_count < MOST_THRESHOLDS) {
        struct threshold *next = &policy->thresholds[policy->threshold_count++];
        text++;
        if (!take_hertz(&text, &next->hertz) || next->hertz <= policy->usual_hertz ||
            *text++ != '=' || !take_number(&text, "%", 0, 100, &next->saving))
            return false;
        next->saving /= 100;
    }
    return !*text;
}

static bool set_energy(struct options *options, const char *text) {
    struct energy_policy *policy = &options->power.energy;
    const char *slowdown = after(text, "slowdown:"), *thresholds = after(text, "thresholds:");
    *policy = (struct energy_policy){};
    if (slowdown) {
        policy->goal = ENERGY_SLOWDOWN;
        const bool good = read_quantity(slowdown, "%", 0, 1000, &policy->slowdown);
        policy->slowdown /= 100;
        return good;
    }
    if (thresholds) {
        policy->goal = ENERGY_THRESHOLDS;
        return read_thresholds(thresholds, policy);
    }
    bool edp;
    const bool good = flag_read_either(text, "min-energy", "min-edp", &edp);
    policy->goal = edp ? ENERGY_LEAST_EDP : ENERGY_LEAST;
    return good;
}

static bool set_tag(struct options *options, const char *text) {
    return is_plain_name(text, LONGEST_ENERGY_TAG) &&
           flag_read_text(text, options->power.tag, sizeof options->power.tag);
}

static bool set_platform(struct options *options, const char *text) {
    struct power_options *power = &options->power;
    const char *file = after(text, "sim:");
    power->platform_given = power->simulated = true;
    *power->simulation = 0;
    return file ? flag_read_text(file, power->simulation, sizeof power->simulation)
                : flag_read_either(text, "auto", "sim", &power->simulated);
}

static bool set_log(struct options *options, const char *text) {
    return flag_read_text(text, options->power.log, sizeof options->power.log);
}

const struct flag power_flags[] = {
    {"tern-max-temp", "CELSIUS", set_max_temp, "degrees Celsius from 20 to 125",
     "slow each chip to keep it under this temperature, and move work off it"},
    {"tern-power-cap", "WATTS", set_cap, "watts from 1 to 1e9",
     "keep the whole job's processors and memory under this power"},
    {"tern-power-split", "steer|equal", set_split, "steer or equal",
     "steer (default) gives more of the cap to the chips that the others wait for"},
    {"tern-power-ramp", "WATTS", set_ramp, "watts a second from 0.01 to 1e9",
     "under a cap, change the allowed power by at most this much a second"},
    {"tern-energy", "POLICY", set_energy,
     "min-energy, min-edp, slowdown:PERCENT, or thresholds:GHZ,GHZ=PERCENT,... with the usual "
     "frequency and up to 32 higher ones",
     "choose the frequency: min-energy, min-edp, slowdown:PERCENT or "
     "thresholds:GHZ,GHZ=PERCENT,..."},
    {"tern-energy-tag", "NAME", set_tag, "up to 64 letters, digits, '.', '_' and '-'",
     "remember the model of time and power under this name, for the next run"},
    {"tern-platform", "auto|sim|sim:FILE", set_platform, "auto, sim or sim:FILE",
     "this machine's sensors and controls (default), or a simulated machine"},
    {"tern-power-log", "DIR", set_log, "a directory",
     "write each chip's temperature, speed and energy at every sample, as CSV"},
    {0},
};
