#include "power/governor.h"

#include <math.h>

/* The model of power gives way faster to a surprise upwards, which is the one that breaks a cap. */
static constexpr double RISE_SECONDS = 0.03;
static constexpr double FALL_SECONDS = 0.1;
static constexpr double LARGEST_SURPRISE = 8;
static constexpr double REPAY_SECONDS = 0.1;
static constexpr double LONGEST_OVERDRAFT_SECONDS = 0.5;
static constexpr double BLIND_SECONDS = 0.2;

/* One sample at a lower frequency shows how each entry takes it. They come ever more seldom. */
static constexpr double PROBE_SPEED = 0.75;
static constexpr double FIRST_PROBE_SECONDS = 0.25;
static constexpr double LAST_PROBE_SECONDS = 16;

struct governor governor_start(const struct ladder *ladder, double max_celsius) {
    const struct setting top = {ladder->count - 1, 1};
    return (struct governor){.ladder = *ladder,
                             .thermal = thermal_start(max_celsius, ladder_lowest_speed(ladder)),
                             .directive = NO_DIRECTIVE,
                             .decision = {top, top},
                             .watts = NAN,
                             .until_probe = FIRST_PROBE_SECONDS,
                             .probe_interval = FIRST_PROBE_SECONDS};
}

bool governor_is_blind(const struct governor *governor) {
    return governor->unmeasured.seconds > BLIND_SECONDS;
}

static int highest_state(const struct governor *governor) {
    return ladder_state_under(&governor->ladder, governor->directive.hertz);
}

double governor_most_speed(const struct governor *governor) {
    return fmin(governor->thermal.speed,
                ladder_state_speed(&governor->ladder, highest_state(governor)));
}

static double speed_within(const struct governor *governor, double watts) {
    const double speed = ladder_speed_within(&governor->ladder, watts, highest_state(governor));
    return isfinite(watts) && governor_is_blind(governor)
               ? fmin(speed, ladder_lowest_speed(&governor->ladder))
               : speed;
}

/* No running chip draws nothing, so a counter that stands still has failed too. */
static void observe_energy(struct governor *governor, double joules, double seconds,
                           double activity) {
    governor->unmeasured.seconds += seconds;
    governor->unmeasured.expected +=
        seconds * ladder_watts(&governor->ladder, governor->decision.setting, activity);
    governor->unmeasured.allowed += seconds * governor->directive.watts;
    if (!(joules > 0)) {
        governor->watts = governor_is_blind(governor) ? NAN : governor->watts;
        return;
    }
    seconds = governor->unmeasured.seconds;
    const double surprise =
        fmax(1 / LARGEST_SURPRISE, fmin(joules / governor->unmeasured.expected, LARGEST_SURPRISE));
    const double memory = surprise > 1 ? RISE_SECONDS : FALL_SECONDS;
    const double trust = governor->calibrated ? 1 - exp(-seconds / memory) : 1;
    ladder_scale(&governor->ladder, pow(surprise, trust));
    governor->calibrated = true;
    governor->watts = joules / seconds;
    governor->overdraft = fmin(fmax(0, governor->overdraft + joules - governor->unmeasured.allowed),
                               LONGEST_OVERDRAFT_SECONDS * governor->directive.watts);
    governor->unmeasured.seconds = governor->unmeasured.expected = governor->unmeasured.allowed = 0;
}

void governor_observe(struct governor *governor, struct measurement measurement, double seconds,
                      double activity) {
    if (seconds > 0)
        observe_energy(governor, measurement.joules, seconds, activity);
    if (governor->thermal.limit > 0)
        thermal_observe(&governor->thermal, measurement.celsius, seconds, activity,
                        speed_within(governor, governor->directive.watts));
    const struct setting planned = governor->decision.planned;
    if (planned.state > 0 && planned.state < highest_state(governor))
        governor->until_probe -= seconds;
}

static struct setting setting_within(const struct governor *governor, double watts) {
    const double most = governor->directive.vacated ? ladder_lowest_speed(&governor->ladder) : 1;
    const double speed = fmin(fmin(most, governor->thermal.speed), speed_within(governor, watts));
    return ladder_setting(&governor->ladder, speed, highest_state(governor));
}

struct decision governor_decide(struct governor *governor, struct directive directive) {
    governor->directive = directive;
    struct decision decision = {
        setting_within(governor, directive.watts - governor->overdraft / REPAY_SECONDS),
        setting_within(governor, directive.fair_watts)};
    if (governor->until_probe <= 0) {
        const double hertz = governor->ladder.states[decision.setting.state].hertz;
        decision.setting.state = ladder_state_under(&governor->ladder, PROBE_SPEED * hertz);
        governor->probe_interval = fmin(2 * governor->probe_interval, LAST_PROBE_SECONDS);
        governor->until_probe = governor->probe_interval;
    }
    return governor->decision = decision;
}
