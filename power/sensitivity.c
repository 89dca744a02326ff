#include "power/sensitivity.h"

#include <math.h>

enum { LEAST_CALLS = 8 };

static constexpr double LEAST_CHANGE = 1.15;
static constexpr double NOISE = 0.2;

double sensitivity_stretch(double sensitivity, double clock) {
    return 1 + sensitivity * (1 / clock - 1);
}

void sensitivity_learn(struct sensitivity *sensitivity, struct timing first, struct timing second) {
    const struct timing slow = first.clock < second.clock ? first : second;
    const struct timing fast = first.clock < second.clock ? second : first;
    if (slow.calls < LEAST_CALLS || fast.calls < LEAST_CALLS ||
        fast.clock < LEAST_CHANGE * slow.clock || fast.seconds <= 0)
        return;
    const double ratio = slow.seconds / (double)slow.calls / (fast.seconds / (double)fast.calls);
    const double estimate = ratio >= fast.clock / slow.clock
                                ? 1
                                : (ratio - 1) / (1 / slow.clock - 1 - ratio * (1 / fast.clock - 1));
    sensitivity->slack[sensitivity->samples++ % SENSITIVITY_SAMPLES] = 1 - fmax(0, estimate);
}

/* The median, since one interruption spoils a sample. */
double sensitivity_of(const struct sensitivity *sensitivity) {
    double median = 0;
    for (int i = 0; i < SENSITIVITY_SAMPLES; i++) {
        int as_large = 0;
        for (int other = 0; other < SENSITIVITY_SAMPLES; other++)
            as_large += sensitivity->slack[other] >= sensitivity->slack[i];
        if (as_large > SENSITIVITY_SAMPLES / 2)
            median = fmax(median, sensitivity->slack[i]);
    }
    return median < NOISE ? 1 : 1 - median;
}
