/* A file that the driver and every rank map: orders go one way, and counts the other. */
#ifndef BENCH_SCALING_BOARD_H
#define BENCH_SCALING_BOARD_H

#include <stdatomic.h>
#include <stdint.h>

#define BOARD_VARIABLE "BENCH_BOARD"

enum { BOARD_ROWS = 64, OBJECTS_A_RANK = 16, OBJECT_BYTES = 1024 };

enum errand { ERRAND_NONE, ERRAND_REDUCE, ERRAND_PAUSE, ERRAND_STEP, ERRAND_CREATE };

/* Each only grows. The first three leave out what the clock sends, of which the next three are
 * the telemetry. Bytes are sent plus received. */
enum counter {
    SENT,
    RECEIVED,
    BYTES,
    ROUNDS,
    ROUND_MESSAGES,
    ROUND_BYTES,
    RESUMES,  /* the start, and the end of each pause */
    PLACINGS, /* calls of the PLACE hook */
    COUNTERS
};

struct row {
    _Atomic int64_t counts[COUNTERS];
    _Atomic int64_t memory, peak; /* bytes; the driver lowers the second */
    _Atomic int pid;              /* set last, when a process has taken the row over */
};

struct board {
    _Atomic enum errand errand;
    _Atomic int64_t results; /* reductions that have ended with the right sum */
    struct row rows[BOARD_ROWS];
};

#endif
