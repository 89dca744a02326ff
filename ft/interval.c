#include "ft/interval.h"

#include <math.h>

/* Below the promised 2%, since a checkpoint also costs the program its caches. */
static constexpr double OVERHEAD = 0.015;
static constexpr double UNKNOWN_MTBF = 3600;

double interval_mtbf(double stated, uint64_t failures, double elapsed) {
    const double assumed = stated > 0 ? stated : UNKNOWN_MTBF;
    return failures ? fmin(assumed, elapsed / (double)failures) : assumed;
}

double interval_affordable(double cost) {
    return cost / OVERHEAD;
}

double interval_best(double cost, double mtbf) {
    return fmax(sqrt(2 * cost * mtbf), interval_affordable(cost));
}

double interval_first_cost(uint64_t bytes) {
    return 0.5e-3 + 2e-9 * (double)bytes;
}
