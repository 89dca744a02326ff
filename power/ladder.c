#include "power/ladder.h"

#include <math.h>

/* Where sleeping is the only control. */
static constexpr double LOWEST_DUTY = 0.25;
static constexpr double ROUNDING = 1e-6;

double ladder_top_hertz(const struct ladder *ladder) {
    return ladder->states[ladder->count - 1].hertz;
}

double ladder_state_speed(const struct ladder *ladder, int state) {
    return ladder->count > 1 ? ladder->states[state].hertz / ladder_top_hertz(ladder) : 1;
}

double ladder_speed(const struct ladder *ladder, struct setting setting) {
    return ladder_state_speed(ladder, setting.state) * setting.duty;
}

double ladder_lowest_speed(const struct ladder *ladder) {
    return ladder->count > 1 ? ladder_state_speed(ladder, 0) : LOWEST_DUTY;
}

int ladder_state_under(const struct ladder *ladder, double hertz) {
    int state = ladder->count - 1;
    while (state && ladder->states[state].hertz > hertz * (1 + ROUNDING))
        state--;
    return state;
}

double ladder_watts(const struct ladder *ladder, struct setting setting, double activity) {
    return ladder->idle_watts +
           activity * setting.duty * (ladder->states[setting.state].watts - ladder->idle_watts);
}

struct setting ladder_setting(const struct ladder *ladder, double speed, int highest) {
    struct setting best = {highest, 1};
    for (int state = highest; state >= 0; state--) {
        const double duty = speed / ladder_state_speed(ladder, state);
        if (duty > 1 + ROUNDING)
            break;
        const struct setting setting = {state, duty > 1 - ROUNDING ? 1 : duty};
        if (ladder_watts(ladder, setting, 1) <= ladder_watts(ladder, best, 1))
            best = setting;
    }
    return best;
}

double ladder_watts_at(const struct ladder *ladder, double speed) {
    return ladder_watts(ladder, ladder_setting(ladder, speed, ladder->count - 1), 1);
}

double ladder_speed_within(const struct ladder *ladder, double watts, int highest) {
    double speed = LEAST_SPEED;
    for (int state = 0; state <= highest; state++) {
        const double duty =
            (watts - ladder->idle_watts) / (ladder->states[state].watts - ladder->idle_watts);
        speed = fmax(speed, fmin(duty, 1) * ladder_state_speed(ladder, state));
    }
    return speed;
}

void ladder_scale(struct ladder *ladder, double factor) {
    ladder->idle_watts *= factor;
    for (int state = 0; state < ladder->count; state++)
        ladder->states[state].watts *= factor;
}

/* Dynamic power goes with the frequency times the square of the voltage, which rises with it. */
void ladder_guess_watts(struct ladder *ladder, double top_watts) {
    ladder->idle_watts = 0.2 * top_watts;
    for (int state = 0; state < ladder->count; state++) {
        const double speed = ladder_state_speed(ladder, state);
        ladder->states[state].watts = top_watts * (0.2 + speed * (0.46 + 0.34 * pow(speed, 2)));
    }
}
