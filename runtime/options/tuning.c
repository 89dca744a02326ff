#include "runtime/options/flag.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const tuning_goal_names[TUNE_GOALS] = {"time", "energy", "off"};

static bool set_goal(struct options *options, const char *text) {
    for (enum tuning_goal goal = 0; goal < TUNE_GOALS; goal++)
        if (!strcasecmp(text, tuning_goal_names[goal])) {
            options->tuning.goal = goal;
            return true;
        }
    return false;
}

static bool set_budget(struct options *options, const char *text) {
    const bool good = flag_read_real(text, 0.01, 100, &options->tuning.budget);
    options->tuning.budget /= 100;
    return good;
}

static const char *after_spaces(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Reads NAME=VALUE, and returns what follows it, or nullptr. */
static const char *read_setting(const char *text, struct knob_setting *setting) {
    text = after_spaces(text);
    const size_t length = strcspn(text, "=, \t");
    const char *sign = after_spaces(text + length);
    if (!length || length > LONGEST_KNOB_NAME || *sign != '=')
        return nullptr;
    memcpy(setting->name, text, length);
    char *end;
    setting->value = strtoll(sign + 1, &end, 10);
    return end == sign + 1 ? nullptr : after_spaces(end);
}

/* A later setting of a knob replaces an earlier one. */
static bool add_settings(struct tuning_options *options, const char *text, bool fixed) {
    do {
        struct knob_setting setting = {.fixed = fixed};
        text = read_setting(text, &setting);
        size_t at = 0;
        while (at < options->setting_count && strcmp(options->settings[at].name, setting.name) != 0)
            at++;
        if (!text || at == MOST_KNOBS)
            return false;
        options->settings[at] = setting;
        options->setting_count = MAX_OF(options->setting_count, at + 1);
    } while (*text++ == ',');
    return !text[-1];
}

static bool set_fixed(struct options *options, const char *text) {
    return add_settings(&options->tuning, text, true);
}

static bool set_start(struct options *options, const char *text) {
    return add_settings(&options->tuning, text, false);
}

static bool set_log(struct options *options, const char *text) {
    return flag_read_either(text, "0", "1", &options->tuning.log);
}

static const char SETTINGS[] = "NAME=VALUE with a whole number, or up to 16 of them between commas";

const struct flag tuning_flags[] = {
    {"tern-tune", "time|energy|off", set_goal, "time, energy or off",
     "what to search the program's knobs for; default time"},
    {"tern-knob", "NAME=VALUE,...", set_fixed, SETTINGS, "fix these knobs, and search the others"},
    {"tern-knob-start", "NAME=VALUE,...", set_start, SETTINGS,
     "start the search of these knobs here"},
    {"tern-tune-budget", "PERCENT", set_budget, "a percentage from 0.01 to 100",
     "the share of the run time that a search may lose; default 0.5"},
    {"tern-tune-log", nullptr, set_log, "0 or 1",
     "print each trial and each change of a knob, on standard error"},
    {0},
};
