#include "runtime/report/timeline.h"

#include "runtime/base/hints.h"
#include "runtime/base/memory.h"
#include "runtime/link/channel.h"

#include <math.h>
#include <string.h>

static constexpr double FIRST_BIN_SECONDS = 1.0 / 256;

static const struct {
    const char *name;
    double unit; /* to which it is rounded */
} SERIES[SERIES_COUNT] = {
    [SERIES_IMBALANCE] = {"imbalance", 0.001},
    [SERIES_CELSIUS] = {"max_temp_c", 0.1},
    [SERIES_WATTS] = {"power_w", 0.1},
    [SERIES_HERTZ] = {"mean_frequency_hz", 1e6},
};

static struct bin merged(struct bin a, struct bin b, bool highest) {
    const double weight = a.weight + b.weight;
    if (a.weight <= 0 || b.weight <= 0)
        return a.weight > 0 ? a : b;
    return (struct bin){highest ? fmax(a.value, b.value)
                                : (a.value * a.weight + b.value * b.weight) / weight,
                        weight};
}

static void fold_track(struct track *track, bool highest) {
    for (size_t i = 0; i < TIMELINE_BINS; i++)
        track->bins[i] = 2 * i < TIMELINE_BINS
                             ? merged(track->bins[2 * i], track->bins[2 * i + 1], highest)
                             : (struct bin){};
}

static void reach(struct timeline *timeline, double seconds) {
    while (seconds > TIMELINE_BINS * timeline->bin_seconds) {
        for (size_t i = 0; i < SERIES_COUNT; i++)
            fold_track(&timeline->series[i], i == SERIES_CELSIUS);
        for (size_t row = 0; row < timeline->rows; row++)
            fold_track(&timeline->busy[row], false);
        timeline->bin_seconds *= 2;
        timeline->used = (timeline->used + 1) / 2;
    }
}

static void spread(struct timeline *timeline, struct track *track, double from, double to,
                   double value) {
    if (!isfinite(value) || !(to > fmax(from, 0)))
        return;
    reach(timeline, to);
    const double width = timeline->bin_seconds;
    const size_t end = MIN_OF((size_t)ceil(to / width), TIMELINE_BINS);
    for (size_t i = (size_t)(fmax(from, 0) / width); i < end; i++) {
        const double overlap = fmin(to, (double)(i + 1) * width) - fmax(from, (double)i * width);
        track->bins[i] = merged(track->bins[i], (struct bin){value, overlap},
                                track == &timeline->series[SERIES_CELSIUS]);
    }
    timeline->used = MAX_OF(timeline->used, end);
}

void timeline_add(struct timeline *timeline, enum series series, double from, double to,
                  double value) {
    spread(timeline, &timeline->series[series], from, to, value);
}

static void fold_rows(struct timeline *timeline) {
    for (size_t row = 0; row < timeline->rows; row++)
        for (size_t i = 0; i < TIMELINE_BINS; i++) {
            struct bin *into = &timeline->busy[row / 2].bins[i];
            const struct bin bin = timeline->busy[row].bins[i];
            *into = row % 2 ? merged(*into, bin, false) : bin;
        }
    timeline->rows = (timeline->rows + 1) / 2;
    timeline->ranks_a_row *= 2;
}

static struct track *row_at(struct timeline *timeline, size_t row) {
    if (row >= timeline->rows) {
        timeline->busy = memory_resize(timeline->busy, (row + 1) * sizeof *timeline->busy);
        memset(timeline->busy + timeline->rows, 0,
               (row + 1 - timeline->rows) * sizeof *timeline->busy);
        timeline->rows = row + 1;
    }
    return &timeline->busy[row];
}

void timeline_add_busy(struct timeline *timeline, size_t rank, double from, double to,
                       double share) {
    while (rank / timeline->ranks_a_row >= TIMELINE_MOST_ROWS)
        fold_rows(timeline);
    spread(timeline, row_at(timeline, rank / timeline->ranks_a_row), from, to, 100 * share);
}

static void read_track(struct timeline *timeline, struct track *track, const json_t *values) {
    const size_t count = MIN_OF(json_array_size(values), TIMELINE_BINS);
    for (size_t i = 0; i < count; i++)
        if (json_is_number(json_array_get(values, i)))
            track->bins[i] =
                (struct bin){json_number_value(json_array_get(values, i)), timeline->bin_seconds};
    timeline->used = MAX_OF(timeline->used, count);
}

void timeline_open(struct timeline *timeline, const json_t *json) {
    *timeline = (struct timeline){
        .bin_seconds = fmax(field_real(json, "bin_seconds"), FIRST_BIN_SECONDS),
        .ranks_a_row = (size_t)MAX_OF(field_whole(json, "ranks_a_row"), 1),
    };
    for (size_t i = 0; i < SERIES_COUNT; i++)
        read_track(timeline, &timeline->series[i], json_object_get(json, SERIES[i].name));
    const json_t *rows = json_object_get(json, "busy_percent");
    for (size_t row = 0; row < MIN_OF(json_array_size(rows), TIMELINE_MOST_ROWS); row++)
        read_track(timeline, row_at(timeline, row), json_array_get(rows, row));
}

/* Empty if nothing was measured. */
static json_t *track_json(const struct track *track, size_t used, double unit) {
    json_t *values = json_array();
    while (used && track->bins[used - 1].weight <= 0)
        used--;
    for (const struct bin *bin = track->bins; bin < track->bins + used; bin++) {
        const double value = round(bin->value / unit) * unit;
        json_array_append_new(values, bin->weight <= 0 ? json_null()
                                      : unit < 1       ? json_real(value)
                                                       : json_integer(llround(value)));
    }
    return values;
}

json_t *timeline_json(const struct timeline *timeline) {
    json_t *rows = json_array();
    for (size_t row = 0; row < timeline->rows; row++)
        json_array_append_new(rows, track_json(&timeline->busy[row], timeline->used, 1));
    json_t *json = json_pack("{sf sI so}", "bin_seconds", timeline->bin_seconds, "ranks_a_row",
                             (json_int_t)timeline->ranks_a_row, "busy_percent", rows);
    for (size_t i = 0; i < SERIES_COUNT; i++)
        json_object_set_new(json, SERIES[i].name,
                            track_json(&timeline->series[i], timeline->used, SERIES[i].unit));
    return json;
}

void timeline_close(struct timeline *timeline) {
    free(timeline->busy);
}
