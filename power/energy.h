/* A program's time and power at each frequency, and the policies that choose one. */
#ifndef POWER_ENERGY_H
#define POWER_ENERGY_H

#include "power/ladder.h"
#include "runtime/controller.h"

/* `seconds` is for any fixed amount of work. `watts` is NAN where it isn't measured. */
struct operating_point {
    double hertz, seconds, watts;
};

/* With s the share of the top frequency, work takes sensitivity_stretch(sensitivity, s) as long as
 * at the top, and draws base_watts + dynamic_watts * s^exponent. */
struct energy_model {
    double top_hertz;
    double sensitivity;
    double base_watts, dynamic_watts, exponent; /* all 0 if power wasn't measured */
};

/* Least squares. Returns false if the points are too much alike to tell. */
bool energy_fit(const struct operating_point *points, size_t count, double top_hertz,
                struct energy_model *model);

struct operating_point energy_predict(const struct energy_model *model, double hertz);

/* The points are in rising order of frequency. Returns the position of the one chosen. */
size_t energy_choose(const struct energy_policy *policy, const struct operating_point *points,
                     size_t count);

/* The same among a ladder's states, as the model predicts them. */
struct operating_point energy_choose_state(const struct energy_policy *policy,
                                           const struct energy_model *model,
                                           const struct ladder *ladder);

bool energy_policy_needs_power(const struct energy_policy *policy);
const char *energy_policy_name(const struct energy_policy *policy);

json_t *energy_model_to_json(const struct energy_model *model);
bool energy_model_from_json(const json_t *json, struct energy_model *model);

#endif
