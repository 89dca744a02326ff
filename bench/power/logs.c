#include "logs.h"

#include "../driver/figures.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ROWS = 1 << 15 };
enum { TIME, SECONDS, CELSIUS, HERTZ, JOULES, SPEED, ALLOWED, COST, COLUMNS };

struct log {
    double rows[MOST_ROWS][COLUMNS];
    size_t count;
};

static void read_log(struct log *log, const char *path) {
    char line[512];
    FILE *file = fopen(path, "r");
    if (!file || !fgets(line, sizeof line, file))
        err(EXIT_FAILURE, "cannot read %s", path);
    for (log->count = 0; log->count < MOST_ROWS && fgets(line, sizeof line, file); log->count++) {
        char *rest = line;
        for (int column = 0; column < COLUMNS && rest; column++)
            log->rows[log->count][column] = strtod(strsep(&rest, ","), nullptr);
    }
    fclose(file);
    unlink(path);
}

/* A chip's power is taken to be level from one sample to the next. */
static double joules_between(const struct log *logs, double from, double to) {
    double joules = 0;
    for (int chip = 0; chip < CHIPS; chip++)
        for (size_t i = 0; i < logs[chip].count; i++) {
            const double *row = logs[chip].rows[i];
            const double overlap = fmin(to, row[TIME]) - fmax(from, row[TIME] - row[SECONDS]);
            joules += overlap > 0 ? row[JOULES] * overlap / row[SECONDS] : 0;
        }
    return joules;
}

struct logged logs_consume(const char *folder) {
    static struct log logs[CHIPS];
    for (int chip = 0; chip < CHIPS; chip++)
        read_log(&logs[chip], words("%s/chip-%d.csv", folder, chip));
    rmdir(folder);
    struct logged job = {};
    for (int chip = 0; chip < CHIPS; chip++) {
        double seconds = 0, work = 0, cost = 0;
        for (size_t i = 0; i < logs[chip].count; i++) {
            const double *row = logs[chip].rows[i];
            seconds += row[SECONDS];
            work += row[SECONDS] * row[SPEED];
            cost += row[COST];
            job.hottest = fmax(job.hottest, row[CELSIUS]);
        }
        job.capacity += work / seconds;
        job.sampling = fmax(job.sampling, cost / seconds);
        /* The fullest window begins or ends at some sample. */
        const double window = fmin(1, seconds);
        for (size_t i = 0; i < 2 * logs[chip].count; i++) {
            const double from = logs[chip].rows[i / 2][TIME] - (i % 2 ? window : 0);
            job.peak_watts =
                fmax(job.peak_watts, joules_between(logs, from, from + window) / window);
        }
    }
    return job;
}
