#include "checks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *new_path(const char *name) {
    return text_of("%s/%s", scratch_folder(), name);
}

json_t *kept(json_t *json) {
    static json_t *all;
    if (!all)
        all = json_array();
    json_array_append_new(all, json);
    return json;
}

const json_t *load(const char *path) {
    json_error_t error;
    json_t *json = json_load_file(path, 0, &error);
    if (!json)
        fail_msg("%s: %s", path, error.text);
    return kept(json);
}

const json_t *dig(const json_t *json, const char *path) {
    const size_t length = strcspn(path, "/");
    const json_t *next = json_is_array(json) ? json_array_get(json, strtoul(path, nullptr, 10))
                                             : json_object_getn(json, path, length);
    return path[length] ? dig(next, path + length + 1) : next;
}

double number(const json_t *json, const char *path) {
    if (!json_is_number(dig(json, path)))
        fail_msg("there is no number at %s", path);
    return json_number_value(dig(json, path));
}

const json_t *first_event(const json_t *report, const char *kind) {
    const json_t *events = json_object_get(report, "events");
    for (size_t i = 0; i < json_array_size(events); i++)
        if (!strcmp(field_text(json_array_get(events, i), "event"), kind))
            return json_array_get(events, i);
    return nullptr;
}

void check_near(double value, double expected, double tolerance, const char *what, int line) {
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("line %d: %s is %.9g, not %.9g", line, what, value, expected);
}
