#include "tools/report/sheet.h"

#include "runtime/link/channel.h"
#include "tools/report/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *sheet_cell(const struct sheet *sheet, ptrdiff_t row, size_t column) {
    const char *head = sheet->heads[column];
    return row < 0 ? head + (*head == '<') : sheet->rows[row].cells[column].text;
}

static void add_row(struct sheet *sheet, struct sheet_row row) {
    sheet->rows = must(reallocarray(sheet->rows, sheet->count + 1, sizeof *sheet->rows));
    sheet->rows[sheet->count++] = row;
}

/* Returns how many of them the sheet is to have. */
static size_t keep(struct sheet *sheet, size_t count, size_t most) {
    sheet->left_out = count > most ? count - most : 0;
    return count - sheet->left_out;
}

static int by_seconds(const void *first, const void *second) {
    const struct member *a = first;
    const struct member *b = second;
    const double more = field_real(b->value, "seconds") - field_real(a->value, "seconds");
    return more != 0 ? (more > 0) - (more < 0) : strcmp(a->name, b->name);
}

struct member *members_by_seconds(const json_t *object) {
    struct member *members = must(calloc(json_object_size(object) + 1, sizeof *members));
    size_t count = 0;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value) {
        members[count++] = (struct member){name, value};
    }
    qsort(members, count, sizeof *members, by_seconds);
    return members;
}

struct sheet sheet_of_costs(const json_t *report, const char *list, size_t most) {
    struct sheet sheet = {.heads = {strcmp(list, "entries") != 0 ? "<region" : "<entry", "of busy",
                                    "time", "calls", "a call", "sends", "sent"}};
    const json_t *all = json_object_get(report, list);
    const double busy = field_real(json_object_get(report, "totals"), "busy");
    struct member *members = members_by_seconds(all);
    for (size_t i = 0; i < keep(&sheet, json_object_size(all), most); i++) {
        const json_t *costs = members[i].value;
        const double seconds = field_real(costs, "seconds");
        const double calls = field_real(costs, "calls");
        add_row(&sheet,
                (struct sheet_row){
                    {phrase("%s", members[i].name), as_percent(share_of(seconds, busy)),
                     as_time(seconds), as_count(calls), as_time(share_of(seconds, calls)),
                     as_count(field_real(costs, "sends")), as_bytes(field_real(costs, "bytes"))},
                    share_of(seconds, busy)});
    }
    free(members);
    return sheet;
}

struct sheet sheet_of_path(const struct path *path, size_t most) {
    struct sheet sheet = {
        .heads = {"<on the critical path", "of the path", "time", "calls", "of all work"}};
    struct member *members = members_by_seconds(path->entries);
    size_t count = 0;
    while (field_real(members[count].value, "calls") > 0)
        count++;
    for (size_t i = 0; i < keep(&sheet, count, most); i++) {
        const json_t *entry = members[i].value;
        const double share = share_of(field_real(entry, "seconds"), path->seconds);
        add_row(&sheet,
                (struct sheet_row){{phrase("%s", members[i].name), as_percent(share),
                                    as_time(field_real(entry, "seconds")),
                                    as_count(field_real(entry, "calls")),
                                    as_percent(share_of(field_real(entry, "work"), path->work))},
                                   share});
    }
    free(members);
    return sheet;
}

static double part_of(const json_t *time, const char *part) {
    return share_of(field_real(time, part), field_real(time, "seconds"));
}

static int by_busy(const void *first, const void *second) {
    const json_t *a = *(const json_t *const *)first;
    const json_t *b = *(const json_t *const *)second;
    const double more = part_of(b, "busy") - part_of(a, "busy");
    const double order = more != 0 ? more : field_real(a, "rank") - field_real(b, "rank");
    return (order > 0) - (order < 0);
}

static bool has_readings(const json_t *totals) {
    return !isnan(fmax(fmax(figure(totals, "max_temp_c"), figure(totals, "energy_j")),
                       figure(totals, "mean_frequency_hz")));
}

static struct sheet_row row_of_rank(const json_t *rank) {
    return (struct sheet_row){
        {phrase("%.0f%s", field_real(rank, "rank"), field_flag(rank, "active") ? "" : " (left)"),
         as_percent(part_of(rank, "busy")), as_percent(part_of(rank, "idle")),
         as_percent(part_of(rank, "runtime")), as_time(field_real(rank, "seconds")),
         as_count(field_real(rank, "objects")), phrase("%s", field_text(rank, "host")),
         as_celsius(figure(rank, "max_temp_c")), as_measure(figure(rank, "energy_j"), "J"),
         as_measure(figure(rank, "mean_frequency_hz"), "Hz"),
         phrase("%s", field_flag(rank, "simulated") ? "simulated" : "measured")},
        part_of(rank, "busy")};
}

struct sheet sheet_of_ranks(const json_t *report, size_t most) {
    enum { FIRST_READING = 7 };
    struct sheet sheet = {.heads = {"<rank", "busy", "idle", "runtime", "in the job", "objects",
                                    "<host", "hottest", "energy", "frequency", "<readings"}};
    if (!has_readings(json_object_get(report, "totals")))
        sheet.heads[FIRST_READING] = nullptr;
    const json_t *ranks = json_object_get(report, "ranks");
    const size_t count = json_array_size(ranks);
    const json_t **order = must(calloc(count + 1, sizeof *order));
    for (size_t i = 0; i < count; i++)
        order[i] = json_array_get(ranks, i);
    const size_t kept = keep(&sheet, count, most);
    if (sheet.left_out)
        qsort(order, count, sizeof *order, by_busy);
    for (size_t i = 0; i < kept; i++)
        add_row(&sheet, row_of_rank(order[i < kept / 2 ? i : i + sheet.left_out]));
    free(order);
    return sheet;
}

struct sheet sheet_of_event_totals(const json_t *report, size_t most) {
    struct sheet sheet = {.heads = {"<event", "count", "held the program up"}};
    const json_t *all = json_object_get(report, "event_totals");
    struct member *members = members_by_seconds(all);
    for (size_t i = 0; i < keep(&sheet, json_object_size(all), most); i++)
        add_row(&sheet, (struct sheet_row){{phrase("%s", members[i].name),
                                            as_count(field_real(members[i].value, "count")),
                                            as_time(field_real(members[i].value, "seconds"))},
                                           NAN});
    free(members);
    return sheet;
}

struct sheet sheet_of_events(const json_t *report, size_t most) {
    struct sheet sheet = {.heads = {"at", "<event", "held up", "<reason", "<details"}};
    const json_t *events = json_object_get(report, "events");
    const size_t kept = keep(&sheet, json_array_size(events), most);
    for (size_t i = 0; i < kept; i++) {
        const json_t *event = json_array_get(events, i);
        add_row(&sheet,
                (struct sheet_row){{as_time(field_real(event, "at")),
                                    phrase("%s", field_text(event, "event")),
                                    as_time(field_real(event, "seconds")),
                                    phrase("%s", field_text(event, "reason")), as_details(event)},
                                   NAN});
    }
    const double all = field_real(json_object_get(report, "totals"), "events");
    sheet.left_out = all > (double)kept && all < 1e18 ? (size_t)all - kept : sheet.left_out;
    return sheet;
}

static void add_figure(struct sheet *sheet, double value, const char *name, const char *label,
                       struct phrase words) {
    if (!isnan(value))
        add_row(sheet, (struct sheet_row){{phrase("%s%s", name, label), words}, NAN});
}

struct sheet sheet_of_job(const json_t *report) {
    struct sheet sheet = {};
    const json_t *totals = json_object_get(report, "totals");
    const char *label = field_flag(totals, "simulated") ? ", simulated" : "";
    const size_t ever = json_array_size(json_object_get(report, "ranks"));
    const size_t active = active_ranks(report);
    const double step = field_real(report, "step");
    const double imbalance = figure(totals, "imbalance");
    const double celsius = figure(totals, "max_temp_c");
    const double joules = figure(totals, "energy_j");
    add_figure(&sheet, 0, "time", "", as_time(field_real(report, "seconds")));
    add_figure(&sheet, 0, "ranks", "",
               active == ever ? as_count((double)ever)
                              : phrase("%s of %s", as_count((double)active).text,
                                       as_count((double)ever).text));
    add_figure(&sheet, step > 0 ? step : NAN, "steps", "", as_count(step));
    add_figure(&sheet, 0, "busy", "", as_percent(part_of(totals, "busy")));
    add_figure(&sheet, 0, "idle", "", as_percent(part_of(totals, "idle")));
    add_figure(&sheet, 0, "runtime", "", as_percent(part_of(totals, "runtime")));
    add_figure(&sheet, imbalance, "max/mean load", "", phrase("%.2f", imbalance));
    add_figure(&sheet, celsius, "hottest", label, as_celsius(celsius));
    add_figure(&sheet, joules, "energy", label, as_measure(joules, "J"));
    return sheet;
}
