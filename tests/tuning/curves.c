#include "curves.h"

#include "runtime/base/hints.h"
#include "runtime/base/random.h"

#include <math.h>

/* Overhead for each task against idle time. */
static double grain(double value, double feature) {
    return 1 + 0.25 * (feature / value + value / feature);
}

/* Larger tiles are better until they no longer fit. */
static double cliff(double value, double feature) {
    return (1 + 0.2 * feature / value) * (value > feature ? 1.6 : 1);
}

static double two_caches(double value, double feature) {
    return (1 + 0.1 * feature / value) * (value > feature ? 1.2 : 1) *
           (value > 8 * feature ? 1.5 : 1);
}

/* Nothing changes until a threshold, so there is no slope to follow. */
static double plateau(double value, double feature) {
    return value < feature ? 1.5 : 1 + 0.05 * log(value / feature);
}

static double rising(double value, double feature) {
    return 1 + value / (feature + 8);
}

static double falling(double value, double feature) {
    return 1 + feature / value;
}

static double wedge(double value, double feature) {
    return 1 + 0.015 * fabs(value - feature);
}

/* A shallow valley, 20 times away from the deep one. */
static double two_valleys(double value, double feature) {
    const double decoy = feature > 32 ? feature / 20 : feature * 20;
    return 1.5 - 0.5 * exp(-pow(log(value / feature), 2)) - 0.3 * exp(-pow(log(value / decoy), 2));
}

/* Values that don't divide the work leave some over. */
static double rough(double value, double feature) {
    return grain(value, feature) * (1 + 0.01 * (double)(scramble((uint64_t)value) % 4));
}

const struct curve curves[] = {
    {"grain", 1, 64, grain},
    {"wide grain", 1, 4096, grain},
    {"cliff", 1, 128, cliff},
    {"two caches", 8, 1024, two_caches},
    {"plateau", 1, 256, plateau},
    {"rising", 1, 64, rising},
    {"falling", 1, 64, falling},
    {"wedge", -40, 40, wedge},
    {"two valleys", 1, 1024, two_valleys},
    {"rough", 1, 128, rough},
};
const size_t curve_count = COUNT_OF(curves);

double curve_best(const struct curve *curve, double feature) {
    double best = INFINITY;
    for (int64_t value = curve->least; value <= curve->most; value++)
        best = fmin(best, curve->cost((double)value, feature));
    return best;
}

static double uniform(uint64_t *random) {
    return ((double)(random_next(random) >> 11) + 0.5) * 0x1p-53;
}

int64_t curve_draw(const struct curve *curve, uint64_t *random) {
    const double least = (double)curve->least;
    const double most = (double)curve->most;
    const double share = uniform(random);
    return llround(least > 0 ? least * pow(most / least, share) : least + (most - least) * share);
}

double noise(double deviation, uint64_t *random) {
    const double radius = sqrt(-2 * log(uniform(random)));
    const double normal = radius * cos(2 * M_PI * uniform(random));
    const double disturbance = deviation > 0 && random_next(random) % 30 == 0 ? uniform(random) : 0;
    return exp(deviation * normal) * (1 + disturbance);
}
