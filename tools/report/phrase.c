#include "tools/report/phrase.h"

#include "runtime/link/channel.h"

#include <math.h>
#include <string.h>

static const struct phrase DASH = {"-"};

struct phrase phrase(const char *format, ...) {
    struct phrase result;
    va_list list;
    va_start(list, format);
    const int length = vsnprintf(result.text, sizeof result.text, format, list);
    va_end(list);
    unsigned char *bytes = (unsigned char *)result.text;
    if (length >= (int)sizeof result.text) {
        size_t end = sizeof result.text - sizeof "...";
        while (end && (bytes[end] & 0xc0) == 0x80)
            end--;
        memcpy(bytes + end, "...", sizeof "...");
    }
    for (; *bytes; bytes++) {
        if (*bytes == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0)
            bytes[0] = bytes[1] = '?';
        else if (*bytes < ' ' || *bytes == 0x7f)
            *bytes = '?';
    }
    return result;
}

/* To three digits, without an exponent. */
static struct phrase with_unit(double value, const char *prefix, const char *unit) {
    const double size = fabs(value);
    const int decimals = size >= 99.95 || value == round(value) ? 0 : size >= 9.995 ? 1 : 2;
    return isnan(value) ? DASH : phrase("%.*f %s%s", decimals, value, prefix, unit);
}

struct phrase as_time(double seconds) {
    static const struct {
        double from, size;
        const char *name;
    } units[] = {{7200, 3600, "h"},  {600, 60, "min"},   {1, 1, "s"},
                 {1e-3, 1e-3, "ms"}, {1e-6, 1e-6, "µs"}, {1e-12, 1e-9, "ns"}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (seconds >= units[i].from)
            return with_unit(seconds / units[i].size, "", units[i].name);
    return with_unit(isnan(seconds) ? NAN : 0, "", "s");
}

static struct phrase scaled(double value, double step, const char *const *prefixes,
                            const char *unit) {
    for (; fabs(value) >= 999.5 && prefixes[1]; prefixes++)
        value /= step;
    return with_unit(value, *prefixes, unit);
}

struct phrase as_bytes(double bytes) {
    return scaled(bytes, 1024, (const char *const[]){"", "Ki", "Mi", "Gi", "Ti", "Pi", nullptr},
                  "B");
}

struct phrase as_measure(double value, const char *unit) {
    return scaled(value, 1000, (const char *const[]){"", "k", "M", "G", "T", nullptr}, unit);
}

struct phrase as_count(double count) {
    if (!(count >= 1000 && count < 1e21))
        return isnan(count) ? DASH : phrase("%.3g", round(count));
    return phrase("%s,%03.0f", as_count(floor(count / 1000)).text, floor(fmod(count, 1000)));
}

struct phrase as_percent(double share) {
    return isnan(share) ? DASH : phrase("%.*f%%", share > 0 && share < 0.0995, 100 * share);
}

struct phrase as_celsius(double celsius) {
    return isnan(celsius) ? DASH : phrase("%.1f °C", celsius);
}

struct phrase as_many(double count, const char *noun) {
    return phrase("%s %s%s", as_count(count).text, noun, count == 1 ? "" : "s");
}

struct phrase ranks_from(double first, double count) {
    return count > 1 ? phrase("%.0f-%.0f", first, first + count - 1) : phrase("%.0f", first);
}

static struct phrase as_field(const char *name, const json_t *value) {
    const double number = json_number_value(value);
    if (json_is_boolean(value))
        return phrase("%s%s", json_is_true(value) ? "" : "not ", name);
    if (json_is_string(value))
        return phrase("%s %s", name, json_string_value(value));
    if (!strcmp(name, "bytes"))
        return as_bytes(number);
    if (!strcmp(name, "hertz"))
        return as_measure(number, "Hz");
    if (!strcmp(name, "celsius"))
        return as_celsius(number);
    if (!strcmp(name, "took") || !strcmp(name, "undone"))
        return phrase("%s %s", name, as_time(number).text);
    if (strstr(name, "gain") || !strcmp(name, "speed"))
        return phrase("%s %s", name, as_percent(number).text);
    return phrase(number == round(number) || fabs(number) >= 100 ? "%s %.0f" : "%s %.3g", name,
                  number);
}

static bool is_detail(const char *name, const json_t *value) {
    static const char *const common[] = {"is",     "event", "time",  "seconds",
                                         "reason", "at",    "serial"};
    for (size_t i = 0; i < sizeof common / sizeof *common; i++)
        if (!strcmp(name, common[i]))
            return false;
    return json_is_number(value) || json_is_string(value) || json_is_true(value) ||
           (json_is_false(value) && strcmp(name, "simulated") != 0 && strcmp(name, "disk") != 0);
}

struct phrase as_details(const json_t *event) {
    struct phrase all = {""};
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)event, name, value) {
        struct phrase spaced = phrase("%s", name);
        for (char *at = spaced.text; (at = strchr(at, '_'));)
            *at = ' ';
        if (is_detail(name, value))
            all = phrase("%s%s%s", all.text, *all.text ? ", " : "",
                         as_field(spaced.text, value).text);
    }
    return all;
}

double figure(const json_t *json, const char *name) {
    return json_is_number(json_object_get(json, name)) ? field_real(json, name) : NAN;
}

double share_of(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}
