/* The tables of a report, which the summary prints and the page draws. */
#ifndef TOOLS_REPORT_SHEET_H
#define TOOLS_REPORT_SHEET_H

#include "tools/report/input.h"
#include "tools/report/phrase.h"

enum { SHEET_MOST_COLUMNS = 12 };

struct sheet_row {
    struct phrase cells[SHEET_MOST_COLUMNS];
    double share; /* for a bar, or NAN */
};

/* Free its rows. */
struct sheet {
    const char
        *heads[SHEET_MOST_COLUMNS + 1]; /* up to a nullptr; one that starts with '<' is of text */
    struct sheet_row *rows;
    size_t count, left_out;
};

/* Row -1 has the heads. */
const char *sheet_cell(const struct sheet *sheet, ptrdiff_t row, size_t column);

/* Each has at most `most` rows. `list` is "entries" or "regions". */
struct sheet sheet_of_costs(const json_t *report, const char *list, size_t most);
struct sheet sheet_of_path(const struct path *path, size_t most);
struct sheet sheet_of_ranks(const json_t *report, size_t most); /* the most and the least busy */
struct sheet sheet_of_event_totals(const json_t *report, size_t most);
struct sheet sheet_of_events(const json_t *report, size_t most);

/* The job at a glance: a row for each figure, with its name and its value. */
struct sheet sheet_of_job(const json_t *report);

struct member {
    const char *name;
    const json_t *value;
};

/* An object's members, those with the most "seconds" first; to be freed. */
struct member *members_by_seconds(const json_t *object);

#endif
