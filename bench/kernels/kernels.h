/* Tern's side of the cases. docs/benchmarks.md says what each does. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include "harness.h"

kernel run_ring, run_payload, run_flood;                           /* messages.c */
kernel run_reduce, run_gather, run_multicast, run_quiescence;      /* collectives.c */
kernel run_create, run_destroy, run_churn, run_commit, run_beside; /* membership.c */
kernel run_migrate, run_balance;                                   /* moving.c */
kernel run_grain, run_crowded, run_synthetic, run_loads;           /* steps.c */
kernel run_priorities, run_timers, run_tasks, run_nothing;         /* scheduling.c */

/* The main of an MPI program that embeds Tern. */
int run_embedded(const struct work *work, int argc, char **argv);

/* The main of a program that holds state for the driver to checkpoint and kill. */
int run_survivor(const struct work *work, int argc, char **argv);

#endif
