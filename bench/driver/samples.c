#include "samples.h"

#include <math.h>

enum state state_between(double line_before, double line_after, double far) {
    if ((line_before > far) != (line_after > far)) {
        return CHANGED;
    }
    return line_before > far ? FAR : NEAR;
}

double median_figure(const struct samples *samples, int contender, int goal, enum state state) {
    double values[samples->count + 1];
    size_t found = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = &samples->each[i];
        if (sample->contender == contender && sample->state == state &&
            !isnan(sample->figures[goal])) {
            values[found++] = sample->figures[goal];
        }
    }
    return found ? median(values, found) : NAN;
}

struct comparison compare(const struct samples *samples, unsigned against, int goal,
                          enum state state) {
    struct comparison result = {median_figure(samples, 0, goal, state), NAN, NAN, -1};
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *rival = &samples->each[i];
        if (!(rival->role & against)) {
            continue;
        }
        const double figure = median_figure(samples, rival->contender, goal, state);
        if (isnan(figure)) {
            return (struct comparison){result.tern, NAN, NAN, -1};
        }
        if (result.best < 0 || figure < result.reference) {
            result.reference = figure;
            result.best = rival->contender;
        }
    }
    result.ratio = result.tern / result.reference;
    return result;
}
