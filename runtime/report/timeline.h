/* Figures over time, in a fixed number of bins that double in length as the job goes on. */
#ifndef RUNTIME_REPORT_TIMELINE_H
#define RUNTIME_REPORT_TIMELINE_H

#include <jansson.h>

static constexpr int TIMELINE_BINS = 240;
static constexpr int TIMELINE_MOST_ROWS = 1024;

enum series { SERIES_IMBALANCE, SERIES_CELSIUS, SERIES_WATTS, SERIES_HERTZ, SERIES_COUNT };

struct bin {
    double value, weight;
};

struct track {
    struct bin bins[TIMELINE_BINS];
};

struct timeline {
    double bin_seconds;
    size_t used; /* bins */
    struct track series[SERIES_COUNT];
    struct track *busy; /* a row for each rank, or for several where there are very many */
    size_t rows, ranks_a_row;
};

/* From what timeline_json gave, or from nullptr. */
void timeline_open(struct timeline *timeline, const json_t *json);
json_t *timeline_json(const struct timeline *timeline);
void timeline_close(struct timeline *timeline);

/* A bin holds the mean of the values over its time; for temperature, the highest. NAN is left out.
 */
void timeline_add(struct timeline *timeline, enum series series, double from, double to,
                  double value);
void timeline_add_busy(struct timeline *timeline, size_t rank, double from, double to,
                       double share);

#endif
