/* Divides a job's power among its chips. */
#ifndef POWER_BUDGET_H
#define POWER_BUDGET_H

#include "power/ladder.h"

#include <stddef.h>

struct share {
    struct ladder ladder;
    int ranks;
    double most_speed; /* that its other limits allow */
    double demand;     /* the work of its busiest rank; only the ratios matter */
    /* The answers. `fair` is equal for each rank, as far as the chips can use it. */
    double fair, watts;
};

/* Steering gives each chip a speed in proportion to its demand, so that all finish together. Either
 * way the shares add up to no more than `watts`, unless that is below budget_least. */
void budget_divide(struct share *shares, size_t count, double watts, bool steering);

/* What the chips draw at their slowest. */
double budget_least(const struct share *shares, size_t count);

/* One step from the present budget towards the cap, of at most `step` watts. */
double budget_ramp(const struct share *shares, size_t count, double present, double cap,
                   double step);

#endif
