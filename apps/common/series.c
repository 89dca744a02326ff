#include "series.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct series {
    tern_ref recorder;
    int64_t steps;
};
TERN_CONFIG(series, struct series);
TERN_CONFIG(series_path, char);

/* The sums over the members: of 1, of the step, and of each column. */
enum { MEMBERS, STEP, FIRST_COLUMN, SUMS = FIRST_COLUMN + SERIES_COLUMNS };

struct ending {
    uint64_t checksum;
    double seconds;
    bool verified;
};

struct recorder {
    int64_t written;
};

#define RECORDER_ENTRIES(X)                  \
    X(SIGNAL, recorder_await)                \
    X(ARRAY, recorder_take, double)          \
    X(GATHER_ARRAYS, recorder_write, double) \
    X(GATHER, recorder_end, struct ending)
TERN_OBJECT(recorder, RECORDER_ENTRIES);

static void recorder_serialise(struct recorder *recorder, tern_archive *archive) {
    tern_value(archive, &recorder->written);
}

static void recorder_await(struct recorder *recorder) {
    if (recorder->written < series->steps)
        tern_expect(recorder_write, recorder->written + 1, 1);
    else
        tern_expect(recorder_end, 0, 1);
}

/* Results may overtake each other. Tagged with their step, they wait for their turn. */
static void recorder_take(struct recorder *, const double *sums, size_t count) {
    tern_send_tagged_array(recorder_write, tern_self(), llround(sums[STEP] / sums[MEMBERS]), sums,
                           count);
}

static void recorder_write(struct recorder *recorder, const double *const sums[], const size_t[],
                           size_t) {
    tern_output(series_path, "%" PRId64 ",%.17g,%.17g\n", ++recorder->written,
                sums[0][FIRST_COLUMN], sums[0][FIRST_COLUMN + 1]);
    recorder_await(recorder);
}

static void recorder_end(struct recorder *, const struct ending *const endings[], size_t) {
    app_finish(endings[0]->verified, endings[0]->checksum, endings[0]->seconds);
}

void series_open(const char *path, const char *columns, int64_t steps) {
    if (!path)
        return;
    tern_output(path, "step,%s\n", columns);
    tern_configure_array(series_path, path, strlen(path) + 1);
    const tern_collection recorders = tern_create_signal(recorder_await, tern_grid(1));
    tern_configure(series, &(struct series){tern_at(recorders, 0), steps});
}

bool series_is_open(void) {
    return series != nullptr;
}

void series_add(int64_t step, const double terms[SERIES_COLUMNS]) {
    double sums[SUMS] = {[MEMBERS] = 1, [STEP] = (double)step};
    memcpy(&sums[FIRST_COLUMN], terms, SERIES_COLUMNS * sizeof *terms);
    tern_reduce_array(recorder_take, series->recorder, TERN_SUM, &sums[0], SUMS);
}

void series_finish(bool verified, uint64_t checksum, double seconds) {
    if (series)
        tern_send_tagged(recorder_end, series->recorder, 0,
                         &(struct ending){checksum, seconds, verified});
    else
        app_finish(verified, checksum, seconds);
}
