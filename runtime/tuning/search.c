/* The values tried so far cut the range into gaps. The next trial goes into the gap that could hide
 * the greatest gain: a wide one beside a cheap value. That closes in on a valley or the edge of a
 * cliff, crosses a plateau, and spends what is left on looking for a second valley. */
#include "runtime/tuning/search.h"

#include "runtime/base/hints.h"

#include <math.h>

/* Costs and distances are logarithms, so small ones read as shares. */
static constexpr double LEAST_GAIN = 0.01;
static constexpr double LEAST_PROSPECT = 0.02; /* that is worth a trial */
static constexpr double MEMORY_GAIN = 0.03;    /* the least that is worth more memory */
static constexpr double STEEPEST_FALL = 0.3;   /* that a gap is expected to hide, over its width */
static constexpr double SPIKE = 0.15; /* two timings that differ by more hold a disturbance */
static constexpr double LEAST_RISK = 0.1;
static constexpr double GREATEST_RISK = 1;
static constexpr double FIRST_NOISE = 0.02;
static constexpr double LINEAR_WIDTH = 4; /* of a range that isn't measured in factors */

enum { MOST_REPEATS = 3, WIDE_FACTOR = 8 };

/* In a range of sizes, from 2 to 4 is as far as from 200 to 400. */
static bool is_sizes(const struct range *range) {
    return range->least >= 0 && range->most >= WIDE_FACTOR * MAX_OF(range->least, 1);
}

static double place_of(const struct range *range, int64_t value) {
    return is_sizes(range) ? log((double)(value + !range->least))
                           : LINEAR_WIDTH * (double)(value - range->least) /
                                 (double)(range->most - range->least);
}

static int64_t value_at(const struct range *range, double place) {
    return is_sizes(range) ? llround(exp(place)) - !range->least
                           : range->least + llround(place / LINEAR_WIDTH *
                                                    (double)(range->most - range->least));
}

static int allowance(const struct range *range) {
    return (int)MAX_OF(FEWEST_TRIALS, MIN_OF((range->most - range->least + 1) / 4, MOST_TRIALS));
}

void search_begin(struct search *search, struct range range, int64_t start) {
    *search =
        (struct search){.range = range, .best = start, .points = {{start, 0, 1}}, .point_count = 1};
}

double search_noise(const struct search *search) {
    /* For normal noise, the median jitter is 0.78 of a trial's standard error. */
    const double measured = search->trials ? search->jitters[search->trials / 2] / 0.78 : 0;
    return search->trials < MOST_REPEATS ? fmax(measured, FIRST_NOISE) : measured;
}

/* Disturbances only ever add time. */
static double blend(double a, double b, double weight_of_b) {
    return fabs(a - b) > SPIKE ? fmin(a, b) : a + (b - a) * weight_of_b;
}

double search_reference(const double costs[STRETCHES]) {
    return exp(blend(log(costs[BEFORE]), log(costs[AFTER]), 0.5));
}

/* Whether a point beats the best by so many standard errors, and by enough to be worth a change. */
static bool beats_best(const struct search *search, const struct point *point, double errors) {
    const bool hungrier = (point->value - search->best) * search->range.memory_way > 0;
    return -point->cost > fmax(hungrier ? MEMORY_GAIN : LEAST_GAIN,
                               errors * search_noise(search) / sqrt(point->trials));
}

/* The gain that another trial of a point could show. A lone peak beside a good value is more likely
 * a disturbance than the program's own, and would hide what lies round it. */
static double doubt(const struct search *search, size_t at) {
    const struct point *point = &search->points[at];
    if (point->value == search->best || point->trials >= MOST_REPEATS)
        return 0;
    if (beats_best(search, point, 1))
        return INFINITY;
    const double low = point[at ? -1 : 1].cost;
    const double high = point[at + 1 < search->point_count ? 1 : -1].cost;
    if (point->trials == 1 && point->cost > fmax(low, high) + SPIKE && fmin(low, high) < SPIKE)
        return SPIKE / 2;
    return 2 * search_noise(search) / sqrt(point->trials) - point->cost;
}

struct prospect {
    int64_t value;
    double gain;
};

static struct prospect between(const struct range *range, const struct point *low,
                               const struct point *high) {
    if (high->value - low->value < 2)
        return (struct prospect){0, 0};
    const double from = place_of(range, low->value);
    const double to = place_of(range, high->value);
    const int64_t middle = value_at(range, (from + to) / 2);
    /* Where the ends differ, the gap may hold a cliff, whose edge is its best point. */
    const double fall = STEEPEST_FALL + fmin(fabs(low->cost - high->cost), STEEPEST_FALL);
    return (struct prospect){MAX_OF(low->value + 1, MIN_OF(middle, high->value - 1)),
                             fall * (to - from) - fmin(low->cost, high->cost)};
}

/* Far values can be very slow, so the search feels its way out: by a factor of 2, then of 4. */
static struct prospect beyond(const struct search *search, int way) {
    const struct range *range = &search->range;
    const struct point *edge = &search->points[way > 0 ? search->point_count - 1 : 0];
    const double from = place_of(range, edge->value);
    const double room = fabs(place_of(range, way > 0 ? range->most : range->least) - from);
    if (room == 0)
        return (struct prospect){0, 0};
    const double stride = search->point_count == 1 ? M_LN2 : 2 * M_LN2;
    const int64_t value = value_at(range, from + way * fmin(room, stride));
    return (struct prospect){value == edge->value ? value + way : value,
                             fmax(2 * STEEPEST_FALL * fmin(room, 2 * M_LN2), SPIKE) - edge->cost};
}

static struct prospect better(struct prospect a, struct prospect b) {
    return b.gain > a.gain ? b : a;
}

bool search_next(const struct search *search, int64_t *value) {
    const struct range *range = &search->range;
    if (search->trials >= allowance(range) || range->least == range->most)
        return false;
    struct prospect chosen = beyond(search, range->first_way);
    if (search->trials || chosen.gain <= LEAST_PROSPECT)
        chosen = better(chosen, beyond(search, -range->first_way));
    for (size_t i = 0; i < search->point_count; i++) {
        const struct point *point = &search->points[i];
        if (i)
            chosen = better(chosen, between(range, point - 1, point));
        chosen = better(chosen, (struct prospect){point->value, doubt(search, i)});
    }
    *value = chosen.value;
    return chosen.gain > LEAST_PROSPECT;
}

double search_risk(const struct search *search, int64_t value) {
    const struct point *low = search->points;
    const struct point *high = low + search->point_count - 1;
    while (low < high && low[1].value <= value)
        low++;
    while (high > low && high[-1].value >= value)
        high--;
    /* Past the values that were tried, a rise is likely to go on. */
    const double cost = low == high && low->value != value ? 3 * low->cost + LEAST_RISK
                                                           : (low->cost + high->cost) / 2;
    return expm1(fmax(LEAST_RISK, fmin(cost, GREATEST_RISK)));
}

static struct point *point_for(struct search *search, int64_t value) {
    for (size_t i = 0; i < search->point_count; i++)
        if (search->points[i].value == value)
            return &search->points[i];
    struct point *point = &search->points[search->point_count++];
    for (; point > search->points && point[-1].value > value; point--)
        *point = point[-1];
    *point = (struct point){.value = value};
    return point;
}

static void add_jitter(struct search *search, double jitter) {
    int at = search->trials++;
    for (; at && search->jitters[at - 1] > jitter; at--)
        search->jitters[at] = search->jitters[at - 1];
    search->jitters[at] = jitter;
}

void search_learn(struct search *search, int64_t value, const double costs[STRETCHES]) {
    add_jitter(search, fabs(log(costs[BEFORE] / costs[AFTER])));
    const double cost = log(costs[DURING] / search_reference(costs));
    struct point *point = point_for(search, value);
    point->trials++;
    /* The lower of two results can be trusted to clear a value, but not to make it the best. */
    const double mean = point->cost + (cost - point->cost) / point->trials;
    point->cost = point->trials == 1
                      ? cost
                      : fmax(blend(point->cost, cost, 1.0 / point->trials), fmin(mean, 0));
    const bool last_word =
        point->trials >= MOST_REPEATS || search->trials == allowance(&search->range);
    if (!beats_best(search, point, last_word ? 1 : 2))
        return;
    search->best = value;
    const double gain = point->cost;
    for (size_t i = 0; i < search->point_count; i++)
        search->points[i].cost -= gain;
}
