#include "power/budget.h"

#include <math.h>

enum { BISECTIONS = 24 };

/* This much of the speed goes by the fair split, so that no chip starves and noise fades. */
static constexpr double FAIR_PART = 0.1;
/* A hot chip may have cooled by the next division. */
static constexpr double SPEED_MARGIN = 0.05;

struct division {
    struct share *shares;
    size_t count;
    double ranks, demand, fair;
};

/* A chip's watts at a level between 0 and 1, never falling as that rises. */
typedef double price(const struct division *division, const struct share *share, double level);

static double watts_at(const struct share *share, double speed) {
    return ladder_watts_at(&share->ladder,
                           fmax(LEAST_SPEED, fmin(speed, share->most_speed + SPEED_MARGIN)));
}

static double sum_at(const struct share *shares, size_t count, double speed) {
    double watts = 0;
    for (size_t i = 0; i < count; i++)
        watts += watts_at(&shares[i], speed);
    return watts;
}

double budget_least(const struct share *shares, size_t count) {
    return sum_at(shares, count, 0);
}

static double budget_most(const struct share *shares, size_t count) {
    return sum_at(shares, count, 1);
}

/* Levels stretch to infinity, so that one bisection serves any scale. */
static double stretched(double level) {
    return level / (1 - level);
}

static double equal_price(const struct division *, const struct share *share, double level) {
    return fmax(watts_at(share, 0), stretched(level) * share->ranks);
}

static double usable_price(const struct division *division, const struct share *share,
                           double level) {
    return fmin(equal_price(division, share, level), watts_at(share, 1));
}

static double steered_price(const struct division *division, const struct share *share,
                            double level) {
    const double weight = (1 - FAIR_PART) * share->demand / division->demand +
                          FAIR_PART * share->fair / share->ranks / division->fair;
    return watts_at(share, stretched(level) * weight * (double)division->count);
}

static double total(const struct division *division, price *price_of, double level) {
    double watts = 0;
    for (size_t i = 0; i < division->count; i++)
        watts += price_of(division, &division->shares[i], level);
    return watts;
}

/* Gives each chip its price at the highest level that the budget covers, and then what is left. */
static void spend(const struct division *division, price *price_of, double watts) {
    double low = 0, high = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        const double level = (low + high) / 2;
        *(total(division, price_of, level) <= watts ? &low : &high) = level;
    }
    const double left = fmax(0, watts - total(division, price_of, low));
    for (size_t i = 0; i < division->count; i++) {
        struct share *share = &division->shares[i];
        share->watts = price_of(division, share, low) + left * share->ranks / division->ranks;
    }
}

void budget_divide(struct share *shares, size_t count, double watts, bool steering) {
    struct division division = {.shares = shares, .count = count};
    for (size_t i = 0; i < count; i++) {
        division.ranks += shares[i].ranks;
        division.demand += shares[i].demand;
    }
    spend(&division, steering ? usable_price : equal_price, watts);
    for (size_t i = 0; i < count; i++) {
        shares[i].fair = shares[i].watts;
        division.fair += shares[i].fair / shares[i].ranks;
    }
    if (steering && division.demand > 0)
        spend(&division, steered_price, watts);
}

/* Outside what the chips can draw, a change of budget changes nothing, and needn't take time. */
double budget_ramp(const struct share *shares, size_t count, double present, double cap,
                   double step) {
    present = fmax(budget_least(shares, count), fmin(present, budget_most(shares, count)));
    return fmax(present - step, fmin(cap, present + step));
}
