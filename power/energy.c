#include "power/energy.h"

#include "power/sensitivity.h"

#include <math.h>

/* Exponents of power from 1 to 4 are tried, in steps of a quarter. */
static constexpr int STEPS_AN_EXPONENT = 4;
static constexpr int LARGEST_EXPONENT = 4;

static constexpr double LEAST_SPREAD = 1.1;
static constexpr double ROUNDING = 1e-9;

struct line {
    double intercept, slope, error;
};

/* Fits the watts, or the seconds, to the share of the top frequency raised to a power. */
static struct line fit_line(const struct operating_point *points, size_t count, double top_hertz,
                            double exponent, bool of_watts) {
    double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        const double across = pow(points[i].hertz / top_hertz, exponent);
        const double up = of_watts ? points[i].watts : points[i].seconds;
        x += across;
        y += up;
        xx += across * across;
        xy += across * up;
        yy += up * up;
    }
    const double n = (double)count;
    const double slope = fmax(0, (n * xy - x * y) / (n * xx - x * x));
    const double intercept = (y - slope * x) / n;
    return (struct line){intercept, slope, yy - intercept * y - slope * xy};
}

bool energy_fit(const struct operating_point *points, size_t count, double top_hertz,
                struct energy_model *model) {
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = fmin(lowest, points[i].hertz);
        highest = fmax(highest, points[i].hertz);
    }
    if (highest < LEAST_SPREAD * lowest)
        return false;
    const struct line time = fit_line(points, count, top_hertz, -1, false);
    *model = (struct energy_model){
        .top_hertz = top_hertz, .sensitivity = time.slope / (time.slope + fmax(0, time.intercept))};
    double least_error = INFINITY;
    for (int step = STEPS_AN_EXPONENT; step <= LARGEST_EXPONENT * STEPS_AN_EXPONENT; step++) {
        const double exponent = (double)step / STEPS_AN_EXPONENT;
        const struct line power = fit_line(points, count, top_hertz, exponent, true);
        if (power.error < least_error && power.intercept >= 0) {
            least_error = power.error;
            model->base_watts = power.intercept;
            model->dynamic_watts = power.slope;
            model->exponent = exponent;
        }
    }
    return true;
}

struct operating_point energy_predict(const struct energy_model *model, double hertz) {
    const double speed = hertz / model->top_hertz;
    const double watts = model->base_watts + model->dynamic_watts * pow(speed, model->exponent);
    return (struct operating_point){hertz, sensitivity_stretch(model->sensitivity, speed),
                                    watts > 0 ? watts : NAN};
}

static size_t point_under(const struct operating_point *points, size_t count, double hertz) {
    size_t at = count - 1;
    while (at && points[at].hertz > hertz * (1 + ROUNDING))
        at--;
    return at;
}

static size_t by_thresholds(const struct energy_policy *policy,
                            const struct operating_point *points, size_t count) {
    const size_t usual = point_under(points, count, policy->usual_hertz);
    size_t chosen = usual;
    for (int i = 0; i < policy->threshold_count; i++) {
        const size_t at = point_under(points, count, policy->thresholds[i].hertz);
        if (1 - points[at].seconds / points[usual].seconds > policy->thresholds[i].saving)
            chosen = MAX_OF(chosen, at);
    }
    return chosen;
}

/* Where power isn't measured, a lower frequency is taken to be the thriftier. */
static double cost(const struct energy_policy *policy, struct operating_point point) {
    if (isnan(point.watts))
        return energy_policy_needs_power(policy) ? -point.hertz : point.hertz;
    return point.watts * point.seconds * (policy->goal == ENERGY_LEAST_EDP ? point.seconds : 1);
}

size_t energy_choose(const struct energy_policy *policy, const struct operating_point *points,
                     size_t count) {
    if (policy->goal == ENERGY_THRESHOLDS)
        return by_thresholds(policy, points, count);
    size_t chosen = count - 1;
    const double longest = policy->goal == ENERGY_SLOWDOWN
                               ? points[chosen].seconds * (1 + policy->slowdown + ROUNDING)
                               : INFINITY;
    for (size_t at = chosen; at--;)
        if (points[at].seconds <= longest &&
            cost(policy, points[at]) < cost(policy, points[chosen]))
            chosen = at;
    return chosen;
}

struct operating_point energy_choose_state(const struct energy_policy *policy,
                                           const struct energy_model *model,
                                           const struct ladder *ladder) {
    struct operating_point points[LADDER_MOST_STATES] = {};
    for (int state = 0; state < ladder->count; state++)
        points[state] = energy_predict(model, ladder->states[state].hertz);
    return points[energy_choose(policy, points, (size_t)ladder->count)];
}

bool energy_policy_needs_power(const struct energy_policy *policy) {
    return policy->goal == ENERGY_LEAST || policy->goal == ENERGY_LEAST_EDP;
}

const char *energy_policy_name(const struct energy_policy *policy) {
    static const char *const names[] = {"off", "min-energy", "min-edp", "slowdown", "thresholds"};
    return names[policy->goal];
}

json_t *energy_model_to_json(const struct energy_model *model) {
    return json_pack("{sf sf sf sf sf}", "top_hertz", model->top_hertz, "sensitivity",
                     model->sensitivity, "base_watts", model->base_watts, "dynamic_watts",
                     model->dynamic_watts, "exponent", model->exponent);
}

bool energy_model_from_json(const json_t *json, struct energy_model *model) {
    return !json_unpack((json_t *)json, "{sF sF sF sF sF}", "top_hertz", &model->top_hertz,
                        "sensitivity", &model->sensitivity, "base_watts", &model->base_watts,
                        "dynamic_watts", &model->dynamic_watts, "exponent", &model->exponent) &&
           model->top_hertz > 0 && model->sensitivity >= 0 && model->sensitivity <= 1 &&
           model->base_watts >= 0 && model->dynamic_watts >= 0 && model->exponent >= 0 &&
           model->exponent <= LARGEST_EXPONENT;
}
