/* A PI controller. Its integral starts low, so a chip comes up to the limit from below. */
#include "power/thermal.h"

#include "power/ladder.h"

#include <math.h>

/* In speed for each degree, and the seconds in which the integral adds as much again. */
static constexpr double GAIN = 0.08;
static constexpr double RISE_SECONDS = 3;
static constexpr double FALL_SECONDS = 2;
static constexpr double FIRST_INTEGRAL = 0.35;
static constexpr double SMOOTHING_SECONDS = 0.12;
/* A late sample counts as no more than this, or one stall would swing the speed. */
static constexpr double LONGEST_STEP = 0.25;

/* A chip that is often idle may run faster, but gives that up as soon as it gets busier. */
static constexpr double ACTIVITY_SECONDS = 3;
static constexpr double LEAST_ACTIVITY = 0.25;

/* Degrees under the limit between which nothing changes. Sensors count in whole degrees. */
static constexpr double BAND_TOP = 0.5;
static constexpr double BAND_BOTTOM = 1.25;
/* How far this limit may run ahead of another that binds. */
static constexpr double HEADROOM = 0.1;

static constexpr double BLIND_SECONDS = 0.2;
static constexpr double HOT_SECONDS = 1;
static constexpr double COOL_DEGREES = 8;
static constexpr double SHORTEST_VACATION = 2;
static constexpr double LONGEST_VACATION = 300;

struct thermal thermal_start(double limit, double lowest) {
    return (struct thermal){.limit = limit,
                            .lowest = lowest,
                            .speed = 1,
                            .smoothed = NAN,
                            .integral = FIRST_INTEGRAL,
                            .activity = 1,
                            .least_vacation = SHORTEST_VACATION};
}

static void steer(struct thermal *thermal, double celsius, double seconds, double allowed) {
    const double before = isnan(thermal->smoothed) ? celsius : thermal->smoothed;
    thermal->smoothed = celsius + (before - celsius) * exp(-seconds / SMOOTHING_SECONDS);
    const double room = thermal->limit - thermal->smoothed;
    const double error = room - fmin(fmax(room, BAND_TOP), BAND_BOTTOM);
    const double boost = pow(thermal->activity, -0.7);
    const double top = fmin(1, allowed + HEADROOM) / boost;
    thermal->integral +=
        GAIN * error * fmin(seconds, LONGEST_STEP) / (error > 0 ? RISE_SECONDS : FALL_SECONDS);
    thermal->integral =
        fmax(LEAST_SPEED, fmin(thermal->integral, fmax(FIRST_INTEGRAL, top - GAIN * error)));
    /* Over the limit there is no time for smoothing. */
    const double reflex = GAIN * fmax(0, celsius - thermal->limit);
    thermal->speed =
        fmax(LEAST_SPEED, fmin(boost * (thermal->integral + GAIN * error - reflex), 1));
}

/* Each return that fails doubles the wait before the next. */
static void consider_vacating(struct thermal *thermal, double celsius, double seconds) {
    if (!thermal->wants_vacating) {
        const bool hot = isnan(celsius) || (thermal->speed < thermal->lowest &&
                                            thermal->smoothed > thermal->limit - BAND_BOTTOM);
        thermal->hot_for = hot ? thermal->hot_for + fmin(seconds, LONGEST_STEP) : 0;
        thermal->wants_vacating = thermal->hot_for >= HOT_SECONDS;
        thermal->vacated_for = 0;
        return;
    }
    thermal->vacated_for += seconds;
    if (celsius <= thermal->limit - COOL_DEGREES &&
        thermal->vacated_for >= thermal->least_vacation) {
        thermal->wants_vacating = false;
        thermal->hot_for = 0;
        thermal->least_vacation = fmin(2 * thermal->least_vacation, LONGEST_VACATION);
    }
}

void thermal_observe(struct thermal *thermal, double celsius, double seconds, double activity,
                     double allowed) {
    thermal->activity =
        fmax(fmax(activity, LEAST_ACTIVITY), thermal->activity * exp(-seconds / ACTIVITY_SECONDS));
    thermal->blind_for = isnan(celsius) ? thermal->blind_for + seconds : 0;
    if (!isnan(celsius))
        steer(thermal, celsius, seconds, allowed);
    else if (thermal->blind_for > BLIND_SECONDS)
        thermal->speed = fmin(thermal->speed, thermal->lowest);
    consider_vacating(thermal, celsius, seconds);
}
