#include "tools/report/input.h"

#include "runtime/link/channel.h"
#include "tools/report/phrase.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr int VERSION = 1;
static constexpr int MOST_REPORT_MEBIBYTES = 128;
static constexpr int MOST_MEBIBYTES = 2047;

static constexpr double LONGEST_MICROSECONDS = 1e15;

struct source {
    const char *name;
    char *bytes; /* with a terminator */
    size_t size;
};

static bool load(struct source *source, struct problem *problem) {
    FILE *file = fopen(source->name, "re");
    if (!file) {
        problem_set(problem, "cannot read %s: %s", source->name, strerror(errno));
        return false;
    }
    const size_t most = (size_t)MOST_MEBIBYTES << 20;
    size_t room = 0;
    /* No JSON has a zero byte, which ends an endless device at once. */
    do {
        room = 2 * room + BUFSIZ;
        source->bytes = must(realloc(source->bytes, room + 1));
        source->size += fread(source->bytes + source->size, 1, room - source->size, file);
    } while (source->size == room && room <= most && !memchr(source->bytes, 0, room));
    source->bytes[source->size] = 0;
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return problem_set(problem, "cannot read %s: %s", source->name, strerror(error));
    return source->size <= most ||
           problem_set(problem, "%s is over the limit of %d MiB", source->name, MOST_MEBIBYTES);
}

/* Steps past white space, and past the token if it comes next. */
static bool eat(const char **at, const char *token) {
    while (isspace((unsigned char)**at))
        ++*at;
    const bool found = starts_with(*at, token);
    *at += found ? strlen(token) : 0;
    return found;
}

static bool refuse_syntax(const struct source *source, const char *at, const char *why,
                          bool may_be_cut, struct problem *problem) {
    const char *rest = at;
    if (may_be_cut && eat(&rest, "") && !*rest)
        return problem_set(problem, "%s is cut off after %zu bytes; copy it again", source->name,
                           source->size);
    size_t line = 1;
    for (const char *each = source->bytes; each < at; each++)
        line += *each == '\n';
    return problem_set(problem, "%s is not a Tern report or trace: line %zu: %s", source->name,
                       line, why);
}

/* Reads one value, and steps past it. */
static json_t *parse(const struct source *source, const char **at, size_t flags,
                     struct problem *problem) {
    json_error_t error;
    json_t *json = json_loadb(*at, source->size - (size_t)(*at - source->bytes), flags, &error);
    *at += error.position;
    if (!json)
        refuse_syntax(source, *at, error.text,
                      json_error_code(&error) == json_error_premature_end_of_input ||
                          (*at)[-1] != '}',
                      problem);
    return json;
}

/* Traces. */

/* Makes room for one more, where the room is always a power of two. */
static void *grown(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : must(reallocarray(items, count ? 2 * count : 1, size));
}

static int64_t nanoseconds(const json_t *event, const char *field) {
    return llround(1e3 * fmin(fmax(field_real(event, field), 0), LONGEST_MICROSECONDS));
}

static const char *kept_name(struct trace *trace, const json_t *event) {
    const char *name = field_text(event, "name");
    if (!json_object_get(trace->names, name))
        json_object_set_new(trace->names, name, json_string(name));
    return field_text(trace->names, name);
}

static int64_t whole(const json_t *json, const char *field) {
    return llround(fmin(fmax(field_real(json, field), 0), LONGEST_MICROSECONDS));
}

/* Returns whether it has the figures that its kind needs. */
static bool add_event(struct trace *trace, const json_t *event) {
    const char *category = field_text(event, "cat");
    const int64_t time = nanoseconds(event, "ts");
    const bool handler = !strcmp(category, "entry");
    const bool slice = handler || !strcmp(category, "reduction");
    const bool flow = !strcmp(category, "flow");
    const json_t *details = json_object_get(event, "args");
    if (slice) {
        trace->slices = grown(trace->slices, trace->slice_count, sizeof *trace->slices);
        trace->slices[trace->slice_count++] =
            (struct slice){.start = time,
                           .end = time + nanoseconds(event, "dur"),
                           .track = whole(event, "tid"),
                           .object = whole(details, "id"),
                           .name = kept_name(trace, event),
                           .handler = handler,
                           .waited = fmin((double)whole(details, "waited_percent") / 100, 1)};
    } else if (flow) {
        trace->ends = grown(trace->ends, trace->end_count, sizeof *trace->ends);
        trace->ends[trace->end_count++] = (struct flow_end){
            whole(event, "id"), time, whole(event, "tid"), *field_text(event, "ph") == 'f'};
    }
    trace->full |= !strcmp(category, "limit");
    return !(slice || flow) ||
           !isnan(figure(event, "ts") + figure(event, "tid") + figure(event, slice ? "dur" : "id"));
}

/* One event at a time: a whole trace as JSON values would take twenty times its size. */
static bool read_events(const struct source *source, const char *at, struct trace *trace,
                        struct problem *problem) {
    bool ours = false;
    do {
        json_t *event = parse(source, &at, JSON_DISABLE_EOF_CHECK, problem);
        if (!event)
            return false;
        ours |= !strcmp(field_text(event, "cat"), "tern");
        const bool sound = add_event(trace, event);
        json_decref(event);
        if (!ours)
            return problem_set(problem, "%s is a trace, but not one that --tern-trace wrote",
                               source->name);
        if (!sound)
            return refuse_syntax(source, at, "an event's time, track or id is no number", false,
                                 problem);
    } while (eat(&at, ","));
    if (!eat(&at, "]") || !eat(&at, "}") || (eat(&at, "") && *at))
        return refuse_syntax(source, at, "the list of events doesn't end the file", true, problem);
    return true;
}

static bool read_trace(struct evidence *evidence, const struct source *source, const char *at,
                       struct problem *problem) {
    if (evidence->path.entries)
        return problem_set(problem, "%s is a second trace; give one report and one trace",
                           source->name);
    struct trace trace = {.names = json_object()};
    const bool good = read_events(source, at, &trace, problem);
    if (good)
        evidence->path = path_find(&trace);
    free(trace.slices);
    free(trace.ends);
    json_decref(trace.names);
    return good;
}

/* Reports. */

/* The first field of the report's own that should be a number but is text, or nullptr. */
static const char *text_for_number(const json_t *json) {
    static const char *const numbers[] = {"version", "seconds", "busy",  "idle",
                                          "runtime", "calls",   "bytes", "rank",
                                          "objects", "count",   "at"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (json_is_string(json_object_get(json, numbers[i])))
            return numbers[i];
    const char *found = nullptr;
    for (size_t i = 0; !found && i < json_array_size(json); i++)
        found = text_for_number(json_array_get(json, i));
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)json, name, value) {
        found = found ? found : text_for_number(value);
    }
    return found;
}

static bool check_report(const json_t *report, const char *name, struct problem *problem) {
    static const struct {
        const char *name;
        json_type type;
    } needed[] = {{"state", JSON_STRING},  {"seconds", JSON_REAL},        {"totals", JSON_OBJECT},
                  {"ranks", JSON_ARRAY},   {"entries", JSON_OBJECT},      {"regions", JSON_OBJECT},
                  {"events", JSON_ARRAY},  {"event_totals", JSON_OBJECT}, {"timeline", JSON_OBJECT},
                  {"traffic", JSON_OBJECT}};
    if (strcmp(field_text(report, "format"), "tern-report") != 0)
        return problem_set(problem, "%s is JSON, but not a Tern report or trace", name);
    const char *mistyped = text_for_number(report);
    if (mistyped)
        return problem_set(problem, "%s is damaged: \"%s\" is text, not a number", name, mistyped);
    if (field_real(report, "version") != VERSION)
        return problem_set(problem, "%s is a report of version %g, and this tern reads version %d",
                           name, field_real(report, "version"), VERSION);
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) {
        const json_t *field = json_object_get(report, needed[i].name);
        if (!field || (json_is_number(field) ? JSON_REAL : json_typeof(field)) != needed[i].type)
            return problem_set(problem, "%s is damaged: \"%s\" is missing or of the wrong type",
                               name, needed[i].name);
    }
    return true;
}

static bool read_report(struct evidence *evidence, const struct source *source, const char *at,
                        struct problem *problem) {
    if (source->size > (size_t)MOST_REPORT_MEBIBYTES << 20)
        return problem_set(problem, "%s is no trace, and a report has at most %d MiB", source->name,
                           MOST_REPORT_MEBIBYTES);
    json_t *report = parse(source, &at, JSON_REJECT_DUPLICATES, problem);
    const bool good = report && check_report(report, source->name, problem) &&
                      (!evidence->report ||
                       problem_set(problem, "%s is a second report; give one report and one trace",
                                   source->name));
    if (good)
        evidence->report = report;
    else
        json_decref(report);
    return good;
}

static bool read_either(struct evidence *evidence, const struct source *source,
                        struct problem *problem) {
    const char *start = source->bytes;
    (void)eat(&start, "\xef\xbb\xbf");
    if (strlen(source->bytes) != source->size)
        return problem_set(problem, "%s is not a Tern report or trace: it isn't UTF-8 text",
                           source->name);
    if (eat(&start, "") && !*start)
        return problem_set(problem, "%s is empty", source->name);
    const char *at = start;
    if (!eat(&at, "{"))
        return problem_set(problem, "%s is not a Tern report or trace: it doesn't begin with '{'",
                           source->name);
    if (eat(&at, "\"traceEvents\"") && eat(&at, ":") && eat(&at, "["))
        return read_trace(evidence, source, at, problem);
    return read_report(evidence, source, start, problem);
}

bool evidence_read(struct evidence *evidence, const char *file, struct problem *problem) {
    struct source source = {.name = file};
    const bool good = load(&source, problem) && read_either(evidence, &source, problem);
    free(source.bytes);
    return good;
}

void evidence_free(struct evidence *evidence) {
    json_decref(evidence->report);
    json_decref(evidence->path.entries);
}
