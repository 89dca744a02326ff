/* What Tern's side of a case and its peers share, so that all of them do and time the same work. */
#ifndef BENCH_WORK_H
#define BENCH_WORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum variant {
    PLAIN,
    /* How a payload travels */
    READ_ALL,
    DRAFTED,
    PASSED_ON,
    AGGREGATED,
    /* How a ring is addressed */
    SPARSE,
    KEYED,
    CALLED_BACK,
    /* What is reduced */
    ARRAYS,
    USER_OP,
    REALS,
    SUBSET,
    /* How load is spread */
    EVEN,
    STEADY,
    DRIFTING,
    ABRUPT,
    NOISY,
    /* What an embedding program repeats */
    REOPENED,
    /* What befalls a supervised job */
    CHECKPOINTED,
    KILLED,
    HOST_LOST
};

/* A run is `laps` timed laps, of which the first is a warm-up unless it is the only one. A lap is
 * `turns` calls of the kernel, each of which does `rounds` of its work. */
struct work {
    int64_t objects, bytes, rounds, turns, laps;
    int64_t task_ns;
    enum variant variant;
    int unmarked; /* the objects mark no steps */
};

enum { CORES = 2, MAX_LAPS = 100000 };

struct laps {
    double seconds[MAX_LAPS]; /* an operation */
    size_t count;
};

double now(void);

/* Sorts the values. */
double median(double *values, size_t count);

void print_figure(const char *name, double value);

/* Prints that a run's results were right, and its median lap, which it returns. */
double print_laps(struct laps *laps);

/* A fixed amount of computation, and the seconds that one unit of it takes here. */
void compute(int64_t units);
double unit_seconds(void);

/* The computation for the next lap's tasks: as long as the least overhead seen so far. That settles
 * at 50% efficiency, where the overhead is half of the minimum effective task granularity. */
int64_t units_at_half_efficiency(const struct laps *laps);

/* A payload or an object's state: the words 0, 1, 2 and so on, from malloc. */
size_t word_count(const struct work *work);
int64_t *new_words(size_t count);
void fill_words(int64_t *words, size_t count);
int64_t sum_words(const int64_t *words, size_t count);

/* Whether they sum to what those words would, with `mark` in place of the 0. */
bool are_marked_words(const int64_t *words, size_t count, int64_t mark);

/* 0 + 1 + ... + (count - 1) */
int64_t sum_below(int64_t count);

/* What the receiver of a payload reads from it, and the total of that over hops whose first words
 * count down to 0. */
int64_t read_payload(const struct work *work, const int64_t *words, size_t count);
int64_t payload_total(const struct work *work, int64_t hops);

/* The `balance` case: the computation of the next object to run on this rank. Half of the job's
 * objects are heavy, all on one rank, which alternates. Halves chosen by index would soon both be
 * spread evenly, and later steps would move nothing. */
int64_t alternating_units(const struct work *work, int rank, int64_t lap);

/* Max/mean of two loads, from their sum and difference. */
double imbalance_of(int64_t sum, int64_t difference);

int64_t resident_bytes(void);

#endif
