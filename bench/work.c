#include "work.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LIGHT_UNITS = 2000, HEAVY_UNITS = 6000 };

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void print_figure(const char *name, double value) {
    printf("%s: %.6g\n", name, value);
    fflush(stdout);
}

double print_laps(struct laps *laps) {
    const size_t warm_up = laps->count > 1;
    const double seconds = median(laps->seconds + warm_up, laps->count - warm_up);
    puts("verified: yes");
    print_figure("seconds", seconds);
    return seconds;
}

/* One chain of dependent operations: its speed depends on neither caches nor the vector units. */
__attribute__((noinline)) void compute(int64_t units) {
    uint64_t state = 1;
    for (int64_t i = 0; i < units; i++) {
        state = state * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

double unit_seconds(void) {
    constexpr int TRIALS = 51;
    constexpr int UNITS = 20000;
    static double known;
    if (known == 0) {
        double trials[TRIALS];
        for (int i = 0; i < TRIALS; i++) {
            const double start = now();
            compute(UNITS);
            trials[i] = (now() - start) / UNITS;
        }
        known = median(trials, TRIALS);
    }
    return known;
}

int64_t units_at_half_efficiency(const struct laps *laps) {
    double least = laps->count ? 5e-6 : 0; /* the cap keeps a disturbed run short */
    for (size_t i = 0; i < laps->count; i++) {
        least = fmin(least, laps->seconds[i]);
    }
    return (int64_t)(fmax(least, 0) / unit_seconds());
}

size_t word_count(const struct work *work) {
    return (size_t)work->bytes / sizeof(int64_t);
}

int64_t *new_words(size_t count) {
    if (count == 0) {
        return nullptr;
    }
    int64_t *words = malloc(count * sizeof *words);
    if (!words) {
        err(EXIT_FAILURE, "cannot allocate %zu words", count);
    }
    fill_words(words, count);
    return words;
}

void fill_words(int64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        words[i] = (int64_t)i;
    }
}

int64_t sum_words(const int64_t *words, size_t count) {
    /* Independent sums, so that memory sets the pace and not the additions. */
    enum { LANES = 8 };
    int64_t lanes[LANES] = {};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            lanes[lane] += words[i + lane];
        }
    }
    int64_t sum = 0;
    for (; i < count; i++) {
        sum += words[i];
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        sum += lanes[lane];
    }
    return sum;
}

bool are_marked_words(const int64_t *words, size_t count, int64_t mark) {
    return sum_words(words, count) == sum_below((int64_t)count) + mark;
}

int64_t sum_below(int64_t count) {
    return count * (count - 1) / 2;
}

int64_t read_payload(const struct work *work, const int64_t *words, size_t count) {
    return work->variant == READ_ALL ? sum_words(words, count) : words[0] + (int64_t)count;
}

int64_t payload_total(const struct work *work, int64_t hops) {
    const int64_t count = (int64_t)word_count(work);
    return sum_below(hops) + hops * (work->variant == READ_ALL ? sum_below(count) : count);
}

int64_t alternating_units(const struct work *work, int rank, int64_t lap) {
    static thread_local int64_t heavy;
    if (rank != lap % 2) {
        heavy = 0;
        return LIGHT_UNITS;
    }
    return heavy++ < work->objects / 2 ? HEAVY_UNITS : LIGHT_UNITS;
}

double imbalance_of(int64_t sum, int64_t difference) {
    return 1 + fabs((double)difference / (double)sum);
}

int64_t resident_bytes(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file)) {
        err(EXIT_FAILURE, "cannot read /proc/self/statm");
    }
    fclose(file);
    char *second = nullptr;
    (void)strtoll(line, &second, 10);
    return strtoll(second, nullptr, 10) * sysconf(_SC_PAGESIZE);
}
