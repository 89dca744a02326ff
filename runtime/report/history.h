/* The report, as the root builds it from samples and events; docs/report.md gives its fields. It
 * knows no clock, no rank and no file. */
#ifndef RUNTIME_REPORT_HISTORY_H
#define RUNTIME_REPORT_HISTORY_H

#include "runtime/report/sample.h"

#include <jansson.h>

enum { HISTORY_MOST_EVENTS = 1000 };

struct history;

/* Goes on from a whole report, and from a brief one where that is later. Either may be nullptr. */
struct history *history_open(const json_t *whole, const json_t *brief);
void history_close(struct history *history);

/* Takes over an object with fields for the top of the report. */
void history_set(struct history *history, json_t *fields);

/* The age that it has reached. */
double history_seconds(const struct history *history);

/* Ranks begin to run at `now`, from the state that the job had at `saved_at`. */
void history_resume(struct history *history, double now, double saved_at);

/* What the numbers in rows stand for. */
struct legend {
    const char *const *entries;
    const int *processes; /* by rank */
};

void history_add_sample(struct history *history, const struct sample *sample, struct legend legend);
void history_add_imbalance(struct history *history, double from, double to, double imbalance);
void history_add_event(struct history *history, const json_t *event, double now);

/* New values. The brief one is small enough for every checkpoint. */
json_t *history_whole(const struct history *history);
json_t *history_brief(const struct history *history);

#endif
