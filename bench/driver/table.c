#include "report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define COLUMNS "%-26s %-5s %9s %9s %9s %9s %9s %6s %7s %-7s"
#define PLAN_COLUMNS "%-36s %14s %7s %-7s %s\n"

/* The peers that have a column. */
static const char *const columns[] = {"floor", "raw MPI", "Charm++ threads", "Charm++ MPI"};
enum { PEER_COLUMNS = sizeof columns / sizeof *columns };

struct cell {
    char text[64];
};

static const char *text_in(const json_t *row, const char *key) {
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

static struct cell quantity(const json_t *number, const char *unit) {
    static const char *const prefixes[] = {"", "m", "u", "n"};
    struct cell cell = {""};
    if (!json_is_number(number)) {
        return cell;
    }
    double value = json_number_value(number);
    const bool in_seconds = strcmp(unit, "s") == 0;
    int prefix = 0;
    for (; in_seconds && fabs(value) < 0.9995 && prefix < 3; prefix++) {
        value *= 1000;
    }
    snprintf(cell.text, sizeof cell.text, "%.*g%s%s%s", in_seconds && fabs(value) < 999 ? 3 : 4,
             value, *unit ? " " : "", prefixes[prefix], unit);
    return cell;
}

static struct cell name_of(const json_t *row) {
    const char *figure = text_in(row, "figure");
    const bool named = *figure && strcmp(figure, "time") != 0;
    struct cell cell;
    snprintf(cell.text, sizeof cell.text, "%s%s%s", text_in(row, "case"), named ? " " : "",
             named ? figure : "");
    return cell;
}

static struct cell figure_in(const json_t *row, const char *key, bool as_bound) {
    const json_t *number = json_object_get(row, key);
    struct cell cell = {""};
    if (json_is_number(number) && as_bound) {
        snprintf(cell.text, sizeof cell.text, "%s%.3g",
                 json_is_true(json_object_get(row, "at_least")) ? ">=" : "<=",
                 json_number_value(number));
    } else if (json_is_number(number)) {
        snprintf(cell.text, sizeof cell.text, "%.3f", json_number_value(number));
    }
    return cell;
}

void print_heading(const struct group *group) {
    if (!group->cases) {
        printf("\n" PLAN_COLUMNS, group->name, "Tern", "target", "", "");
        return;
    }
    printf("\n" COLUMNS " %s\n", group->name, "state", "Tern", "floor", "raw MPI", "Charm thr",
           "Charm MPI", "ratio", "target", "", "against");
    fflush(stdout);
}

void print_row(const json_t *row) {
    const json_t *peers = json_object_get(row, "peers");
    const char *unit = text_in(row, "unit");
    struct cell cells[PEER_COLUMNS];
    for (int i = 0; i < PEER_COLUMNS; i++) {
        cells[i] = quantity(json_object_get(peers, columns[i]), unit);
    }
    const struct cell name = name_of(row);
    const struct cell value = quantity(json_object_get(row, "value"), unit);
    const struct cell ratio = figure_in(row, "ratio", false);
    const struct cell target = figure_in(row, "target", true);
    printf(COLUMNS, name.text, text_in(row, "state"), value.text, cells[0].text, cells[1].text,
           cells[2].text, cells[3].text, ratio.text, target.text, text_in(row, "verdict"));
    const char *against = text_in(row, "against");
    if (*against) {
        const struct cell reference = quantity(json_object_get(peers, against), unit);
        printf(" %s, %s", against, reference.text);
    }
    const char *note = text_in(row, "note");
    printf(*note ? " (%s)\n" : "%s\n", note);
    fflush(stdout);
}

void print_plan_row(const json_t *row) {
    const struct cell value = quantity(json_object_get(row, "value"), text_in(row, "unit"));
    const struct cell target = figure_in(row, "target", true);
    printf(PLAN_COLUMNS, text_in(row, "case"), value.text, target.text, text_in(row, "verdict"),
           text_in(row, "note"));
}
