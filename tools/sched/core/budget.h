/* Shares one power budget between jobs. Whole milliwatts keep the sums exact. */
#ifndef TOOLS_SCHED_CORE_BUDGET_H
#define TOOLS_SCHED_CORE_BUDGET_H

#include <stddef.h>
#include <stdint.h>

typedef int64_t milliwatts;

struct draw {
    int cores;         /* that the job is to have */
    milliwatts cap;    /* the highest that may be in force; 0 until the job starts */
    bool stuck;        /* the cap can't be changed for now */
    milliwatts target; /* the decision */
};

/* Sets each target, in proportion to the cores. New jobs get 0, and so must wait, while stuck caps
 * would leave them less for a core than a full machine has. */
void budget_share(struct draw *const *jobs, size_t count, milliwatts budget, int cores);

/* Raises a cap to its target if that much is spare; so caps that must fall do so first. */
bool budget_grant(struct draw *job, milliwatts *spare);

#endif
