/* The cases in plain MPI. */
#ifndef BENCH_RAW_MPI_H
#define BENCH_RAW_MPI_H

#include "work.h"

/* The ranks' tallies must add up to `expected`. */
struct raw_turn {
    int64_t operations, tally, expected;
};

typedef struct raw_turn raw_kernel(const struct work *work, int rank);

raw_kernel raw_hop, raw_flood, raw_reduce, raw_nothing;

/* An MPI program's whole main. `finish`, unless nullptr, runs before MPI_Finalize. */
int run_raw(raw_kernel *function, void (*finish)(void), const struct work *work);

#endif
