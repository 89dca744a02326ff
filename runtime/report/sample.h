/* What a rank tells the root: what it did since its last sample. */
#ifndef RUNTIME_REPORT_SAMPLE_H
#define RUNTIME_REPORT_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

enum { SAMPLE_NAME = 64 };

struct counts {
    double seconds;
    uint64_t calls, sends, bytes;
};

enum row_kind { ROW_ENTRY, ROW_TASK, ROW_REGION, ROW_TRAFFIC };

struct row {
    enum row_kind kind;
    int number; /* of the entry, or of the rank that was sent to */
    struct counts counts;
    char name[SAMPLE_NAME]; /* of the region */
};

struct sample {
    double from, to;                       /* ages */
    double runtime;                        /* seconds in pauses, system messages and housekeeping */
    double starved, rested;                /* seconds without a processor, and throttled */
    double step_seconds, heaviest_seconds; /* a step of all its objects; of the heaviest, or 0 */
    double celsius, hertz, watts, joules;  /* the highest, two means and the sum, or NAN */
    uint64_t objects, step;
    int process, ranks;
    bool simulated, crowded;
    char host[SAMPLE_NAME], heaviest[SAMPLE_NAME];
    size_t row_count;
    struct row rows[];
};

static inline size_t sample_size(size_t rows) {
    return sizeof(struct sample) + rows * sizeof(struct row);
}

#endif
