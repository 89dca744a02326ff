#include "runtime/report/history.h"

#include "runtime/base/hints.h"
#include "runtime/base/memory.h"
#include "runtime/link/channel.h"
#include "runtime/report/timeline.h"
#include "runtime/report/traffic.h"

#include <math.h>
#include <string.h>

enum { VERSION = 1, BRIEF_MEMBERS = 16, BRIEF_EVENTS = 8 };

struct history {
    json_t *top; /* all but the next two */
    struct timeline timeline;
    struct traffic traffic;
    double undone_from; /* for a failure before this start */
};

/* Each of these makes the field if it is missing. */

static json_t *member(json_t *object, const char *name, json_type type) {
    const json_t *found = json_object_get(object, name);
    if (!found || json_typeof(found) != type)
        json_object_set_new(object, name,
                            type == JSON_OBJECT  ? json_object()
                            : type == JSON_ARRAY ? json_array()
                            : type == JSON_REAL  ? json_real(0)
                                                 : json_integer(0));
    return json_object_get(object, name);
}

static double add_real(json_t *object, const char *name, double more) {
    json_t *real = member(object, name, JSON_REAL);
    json_real_set(real, json_real_value(real) + more);
    return json_real_value(real);
}

static json_int_t add_whole(json_t *object, const char *name, uint64_t more) {
    json_t *whole = member(object, name, JSON_INTEGER);
    const uint64_t sum = (uint64_t)json_integer_value(whole) + more;
    json_integer_set(whole, (json_int_t)sum);
    return json_integer_value(whole);
}

static void raise_real(json_t *object, const char *name, double value) {
    const json_t *real = json_object_get(object, name);
    if (!json_is_real(real) || json_real_value(real) < value)
        json_real_set(member(object, name, JSON_REAL), value);
}

static void set_whole(json_t *object, const char *name, uint64_t value) {
    json_integer_set(member(object, name, JSON_INTEGER), (json_int_t)value);
}

/* `share` is the new value's part in all that the mean covers. */
static void move_mean(json_t *object, const char *name, double value, double share) {
    const json_t *mean = json_object_get(object, name);
    (void)add_real(object, name,
                   json_is_real(mean) ? share * (value - json_real_value(mean)) : value);
}

/* Opening. */

static void catch_up(json_t *top, const json_t *brief) {
    json_t *events = json_incref(member(top, "events", JSON_ARRAY));
    const json_int_t known = field_whole(json_object_get(top, "totals"), "events");
    json_t *later = json_deep_copy(brief);
    const json_t *recent = json_object_get(later, "events");
    for (size_t i = 0; i < json_array_size(recent); i++)
        if (field_whole(json_array_get(recent, i), "serial") > known)
            json_array_append(events, json_array_get(recent, i));
    json_object_update_new(top, later);
    json_object_set_new(top, "events", events);
}

struct history *history_open(const json_t *whole, const json_t *brief) {
    struct history *history = memory_zeroed(1, sizeof *history);
    history->top = json_pack("{ss si sf si s{sf sf sf sf sf si si si} s[] s{} s{} s{} s[]}",
                             "format", "tern-report", "version", VERSION, "seconds", 0.0, "step", 0,
                             "totals", "seconds", 0.0, "busy", 0.0, "idle", 0.0, "runtime", 0.0,
                             "undone", 0.0, "handlers", 0, "remote_bytes", 0, "events", 0, "ranks",
                             "entries", "regions", "event_totals", "events");
    json_object_update(history->top, (json_t *)whole);
    timeline_open(&history->timeline, json_object_get(whole, "timeline"));
    traffic_open(&history->traffic, json_object_get(whole, "traffic"));
    json_object_del(history->top, "timeline");
    json_object_del(history->top, "traffic");
    if (field_real(brief, "seconds") > history_seconds(history))
        catch_up(history->top, brief);
    if (brief && !whole)
        raise_real(history->top, "details_from", history_seconds(history));
    return history;
}

void history_close(struct history *history) {
    if (!history)
        return;
    json_decref(history->top);
    timeline_close(&history->timeline);
    free(history);
}

void history_set(struct history *history, json_t *fields) {
    json_object_update_new(history->top, fields);
}

double history_seconds(const struct history *history) {
    return field_real(history->top, "seconds");
}

void history_resume(struct history *history, double now, double saved_at) {
    /* What an earlier failure undid isn't undone again. */
    history->undone_from = fmax(saved_at, field_real(history->top, "resumed_at"));
    raise_real(history->top, "resumed_at", now);
    raise_real(history->top, "seconds", now);
    const json_t *ranks = member(history->top, "ranks", JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(ranks); i++)
        json_object_set_new(json_array_get(ranks, i), "active", json_false());
}

/* Samples. */

static json_t *rank_at(struct history *history, size_t process) {
    json_t *ranks = member(history->top, "ranks", JSON_ARRAY);
    for (size_t next; (next = json_array_size(ranks)) <= process;)
        json_array_append_new(ranks,
                              json_pack("{sI ss sb sn sn sn sb}", "rank", (json_int_t)next, "host",
                                        "", "active", false, "max_temp_c", "energy_j",
                                        "mean_frequency_hz", "simulated", false));
    return json_array_get(ranks, process);
}

static void add_counts(json_t *table, const char *name, const struct counts *counts) {
    json_t *key = json_object_get(table, name) ? nullptr : json_lossy(name);
    json_t *row = member(table, key ? json_string_value(key) : name, JSON_OBJECT);
    (void)add_real(row, "seconds", counts->seconds);
    (void)add_whole(row, "calls", counts->calls);
    (void)add_whole(row, "sends", counts->sends);
    (void)add_whole(row, "bytes", counts->bytes);
    json_decref(key);
}

/* Returns the sum of the entries, but only the bytes that left the rank. */
static struct counts add_rows(struct history *history, const struct sample *sample,
                              struct legend legend) {
    struct counts sum = {};
    for (const struct row *row = sample->rows; row < sample->rows + sample->row_count; row++) {
        if (row->kind == ROW_TASK)
            (void)add_real(member(history->top, "totals", JSON_OBJECT), "busy_in_tasks",
                           row->counts.seconds);
        if (row->kind == ROW_ENTRY || row->kind == ROW_TASK) {
            add_counts(member(history->top, "entries", JSON_OBJECT), legend.entries[row->number],
                       &row->counts);
            sum.seconds += row->counts.seconds;
            sum.calls += row->counts.calls;
        } else if (row->kind == ROW_REGION) {
            add_counts(member(history->top, "regions", JSON_OBJECT), row->name, &row->counts);
        } else {
            const int to = legend.processes[row->number];
            traffic_add(&history->traffic, (size_t)sample->process, (size_t)to, row->counts.bytes);
            sum.bytes += to == sample->process ? 0 : row->counts.bytes;
        }
    }
    return sum;
}

/* To a rank, or to the totals. */
static void add_time(json_t *to, const struct sample *sample, const struct counts *sum) {
    const double span = sample->to - sample->from;
    const double seconds = add_real(to, "seconds", span);
    const double busy = add_real(to, "busy", sum->seconds);
    const double runtime = add_real(to, "runtime", sample->runtime);
    json_real_set(member(to, "idle", JSON_REAL), fmax(0, seconds - busy - runtime));
    (void)add_real(to, "starved", sample->starved);
    (void)add_real(to, "rested", sample->rested);
    (void)add_whole(to, "handlers", sum->calls);
    (void)add_whole(to, "remote_bytes", sum->bytes);
    if (isfinite(sample->celsius))
        raise_real(to, "max_temp_c", sample->celsius);
    if (isfinite(sample->joules))
        (void)add_real(to, "energy_j", sample->joules);
    if (isfinite(sample->hertz))
        move_mean(to, "mean_frequency_hz", sample->hertz, span / seconds);
    if (sample->simulated)
        json_object_set_new(to, "simulated", json_true());
    if (sample->crowded)
        json_object_set_new(to, "crowded", json_true());
}

/* A program may well end by deleting its objects, so an empty rank keeps what was last seen. */
static void describe_rank(json_t *rank, const struct sample *sample) {
    const bool new = !field_flag(rank, "active");
    if (new)
        json_object_update_new(rank, json_pack("{so sb sf sn}", "host", json_lossy(sample->host),
                                               "active", true, "step_seconds", 0.0, "heaviest"));
    if (new || sample->objects)
        set_whole(rank, "objects", sample->objects);
    if (sample->heaviest_seconds > 0)
        json_object_update_new(rank,
                               json_pack("{sf s{so sf}}", "step_seconds", sample->step_seconds,
                                         "heaviest", "object", json_lossy(sample->heaviest),
                                         "step_seconds", sample->heaviest_seconds));
}

void history_add_sample(struct history *history, const struct sample *sample,
                        struct legend legend) {
    const double span = sample->to - sample->from;
    if (!(span > 0))
        return;
    const size_t process = (size_t)sample->process;
    const struct counts sum = add_rows(history, sample, legend);
    json_t *rank = rank_at(history, process);
    describe_rank(rank, sample);
    add_time(rank, sample, &sum);
    add_time(member(history->top, "totals", JSON_OBJECT), sample, &sum);
    raise_real(history->top, "seconds", sample->to);
    set_whole(history->top, "step",
              MAX_OF(sample->step, (uint64_t)field_whole(history->top, "step")));
    traffic_add(&history->traffic, process, process, 0);

    struct timeline *timeline = &history->timeline;
    timeline_add_busy(timeline, process, sample->from, sample->to, fmin(sum.seconds / span, 1));
    timeline_add(timeline, SERIES_CELSIUS, sample->from, sample->to, sample->celsius);
    timeline_add(timeline, SERIES_HERTZ, sample->from, sample->to, sample->hertz);
    /* The mean of these over the ranks is the job's. */
    timeline_add(timeline, SERIES_WATTS, sample->from, sample->to, sample->ranks * sample->watts);
}

void history_add_imbalance(struct history *history, double from, double to, double imbalance) {
    if (!isfinite(imbalance) || !(to > from))
        return;
    json_t *totals = member(history->top, "totals", JSON_OBJECT);
    const double seconds = add_real(totals, "imbalance_seconds", to - from);
    move_mean(totals, "imbalance", imbalance, (to - from) / seconds);
    timeline_add(&history->timeline, SERIES_IMBALANCE, from, to, imbalance);
}

/* Events. */

/* Drops every other event of the commonest kind, so that rare kinds stay whole. */
static void thin(json_t *events) {
    json_t *counts = json_object();
    const char *commonest = "";
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *kind = field_text(json_array_get(events, i), "event");
        if (add_whole(counts, kind, 1) > field_whole(counts, commonest))
            commonest = kind;
    }
    json_t *kind = json_string(commonest);
    bool drop = false;
    for (size_t i = json_array_size(events); i--;) {
        if (!json_equal(json_object_get(json_array_get(events, i), "event"), kind))
            continue;
        if (drop)
            json_array_remove(events, i);
        drop = !drop;
    }
    json_decref(kind);
    json_decref(counts);
}

void history_add_event(struct history *history, const json_t *event, double now) {
    const char *kind = field_text(event, "event");
    const double seconds = field_real(event, "seconds");
    json_t *totals = member(history->top, "totals", JSON_OBJECT);
    json_t *copy = json_deep_copy(event);
    json_object_update_new(
        copy, json_pack("{sI sf}", "serial", add_whole(totals, "events", 1), "at", fmax(now, 0)));
    if (!strcmp(kind, "failure")) {
        const double undone = fmax(0, now - seconds - history->undone_from);
        history->undone_from = now;
        (void)add_real(copy, "undone", undone);
        (void)add_real(totals, "undone", undone);
    }
    json_t *tally = member(member(history->top, "event_totals", JSON_OBJECT), kind, JSON_OBJECT);
    (void)add_whole(tally, "count", 1);
    (void)add_real(tally, "seconds", seconds);
    raise_real(history->top, "seconds", now);
    json_t *events = member(history->top, "events", JSON_ARRAY);
    if (json_array_size(events) >= HISTORY_MOST_EVENTS)
        thin(events);
    json_array_append_new(events, copy);
}

/* Results. */

json_t *history_whole(const struct history *history) {
    json_t *whole = json_copy(history->top);
    json_object_set_new(whole, "timeline", timeline_json(&history->timeline));
    json_object_set_new(whole, "traffic", traffic_json(&history->traffic));
    return whole;
}

json_t *history_brief(const struct history *history) {
    json_t *brief = json_copy(history->top);
    if (json_array_size(json_object_get(brief, "ranks")) > BRIEF_MEMBERS)
        json_object_del(brief, "ranks");
    for (const char *const *name = (const char *const[]){"entries", "regions", nullptr}; *name;
         name++)
        if (json_object_size(json_object_get(brief, *name)) > 4 * BRIEF_MEMBERS)
            json_object_del(brief, *name);
    const json_t *events = json_object_get(history->top, "events");
    json_t *recent = json_array();
    const size_t count = json_array_size(events);
    for (size_t i = count - MIN_OF(count, BRIEF_EVENTS); i < count; i++)
        json_array_append(recent, json_array_get(events, i));
    json_object_set_new(brief, "events", recent);
    json_t *copy = json_deep_copy(brief);
    json_decref(brief);
    return copy;
}
