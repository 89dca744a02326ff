#include "power/profile.h"

#include <math.h>

enum { LEAST_CALLS = 200, MOST_PASSES = 4 };

static constexpr double SHORTEST_WINDOW = 0.1;
static constexpr double LONGEST_WINDOW = 10;
static constexpr double LARGEST_DRIFT = 1.2;

/* The way back mirrors the way down, which cancels a steady drift in the program's pace. */
double profile_hertz(const struct profile *profile, const struct ladder *ladder) {
    const int turn = PROFILE_POINTS / 2;
    const int depth = turn - abs(turn - profile->count);
    const int top = ladder->count - 1;
    return ladder->states[top - (depth * top + turn - 1) / turn].hertz;
}

bool profile_has_enough(double seconds, double calls) {
    return seconds >= SHORTEST_WINDOW && calls >= (seconds < LONGEST_WINDOW ? LEAST_CALLS : 1);
}

enum profile_state profile_add(struct profile *profile, struct operating_point point) {
    /* The first window holds the program's set-up. */
    if (!profile->warm) {
        profile->warm = true;
        return PROFILE_GOING;
    }
    profile->points[profile->count++] = point;
    if (profile->count < PROFILE_POINTS)
        return PROFILE_GOING;
    const double drift = point.seconds / profile->points[0].seconds;
    if (fmax(drift, 1 / drift) <= LARGEST_DRIFT)
        return PROFILE_STEADY;
    if (++profile->passes == MOST_PASSES)
        return PROFILE_UNSTEADY;
    profile->points[0] = point;
    profile->count = 1;
    return PROFILE_GOING;
}
