#include "distribution.h"

#include "common/fail.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { GEOMETRIC, SINUSOIDAL, LINEAR, PATCH, KINDS };
enum { LEFT, RIGHT, BOTTOM, TOP }; /* a patch's parameters */

static bool geometric_valid(const struct distribution *d) {
    return d->parameter[0] >= 0;
}

static double geometric_mean(const struct distribution *d, double x) {
    const double side = (double)d->side;
    double rho = d->parameter[0];
    if (rho == 1)
        return d->particles / (side * side);
    if (rho > 1) { /* the mirror image of 1 / rho, whose powers can't overflow */
        rho = 1 / rho;
        x = side - 1 - x;
    }
    return d->particles * (1 - rho) / (1 - pow(rho, side)) / side * pow(rho, x);
}

static double sinusoidal_mean(const struct distribution *d, double x) {
    const double side = (double)d->side;
    const double wave = cos(M_PI * x / side);
    return 2 * wave * wave * d->particles / (side * side);
}

static bool linear_valid(const struct distribution *d) {
    const double a = d->parameter[0];
    const double b = d->parameter[1];
    return b >= 0 && b >= a && (a != 0 || b != 0);
}

static double linear_mean(const struct distribution *d, double x) {
    const double side = (double)d->side;
    const double a = d->parameter[0];
    const double b = d->parameter[1];
    const double weight = b * side - a * (side - 1) / 2;
    return d->particles * (b - a * x / side) / (weight * side);
}

static bool spans_cells(double low, double high, int64_t side) {
    return low == floor(low) && high == floor(high) && 0 <= low && low < high &&
           high < (double)side;
}

static bool patch_valid(const struct distribution *d) {
    const double *edge = d->parameter;
    return spans_cells(edge[LEFT], edge[RIGHT], d->side) &&
           spans_cells(edge[BOTTOM], edge[TOP], d->side);
}

static double patch_mean(const struct distribution *d, double x) {
    const double *edge = d->parameter;
    if (x < edge[LEFT] || x > edge[RIGHT])
        return 0;
    return d->particles / ((edge[RIGHT] - edge[LEFT] + 1) * (edge[TOP] - edge[BOTTOM] + 1));
}

static const struct kind {
    const char *name;
    int parameters;
    bool (*valid)(const struct distribution *);
    double (*mean)(const struct distribution *, double x);
    const char *form;
} kinds[KINDS] = {
    [GEOMETRIC] = {"geometric", 1, geometric_valid, geometric_mean, "geometric:RHO with RHO >= 0"},
    [SINUSOIDAL] = {"sinusoidal", 0, nullptr, sinusoidal_mean, "sinusoidal with no parameters"},
    [LINEAR] = {"linear", 2, linear_valid, linear_mean,
                "linear:A,B with B >= 0 and B >= A, not both 0"},
    [PATCH] = {"patch", 4, patch_valid, patch_mean,
               "patch:L,R,B,T in whole cells, with 0 <= L < R < grid and 0 <= B < T < grid"},
};

static const char *skip_spaces(const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Reads ":A,B,...". Sizes are bounded so that no mean overflows or loses its precision. */
static bool read_parameters(const char *text, int count, double *parameter) {
    for (int i = 0; i < count; i++) {
        text = skip_spaces(text);
        if (*text++ != (i == 0 ? ':' : ','))
            return false;
        char *end = nullptr;
        parameter[i] = strtod(text, &end);
        if (end == text)
            return false;
        const double size = fabs(parameter[i]);
        if (size != 0 && !(size >= 1e-100 && size <= 1e100))
            app_fail("--dist needs numbers of a size from 1e-100 to 1e100, or 0, not %g",
                     parameter[i]);
        text = end;
    }
    return *skip_spaces(text) == '\0';
}

struct distribution distribution_parse(const char *text, int64_t side, int64_t particles) {
    struct distribution d = {.side = side, .particles = (double)particles};
    const char *name = skip_spaces(text);
    for (d.kind = 0; d.kind < KINDS; d.kind++) {
        const struct kind *kind = &kinds[d.kind];
        const size_t length = strlen(kind->name);
        if (strncasecmp(name, kind->name, length) != 0)
            continue;
        if (!read_parameters(name + length, kind->parameters, d.parameter) ||
            (kind->valid && !kind->valid(&d)))
            app_fail("--dist needs %s, not '%s'", kind->form, text);
        return d;
    }
    app_fail("--dist needs geometric:RHO, sinusoidal, linear:A,B or patch:L,R,B,T, not '%s'", text);
}

/* One linear congruential sequence serves the whole grid: two values a cell, column by column. */
static constexpr uint64_t SEED = 27182818285U;
static constexpr uint64_t MULTIPLIER = 6364136223846793005U;
static constexpr uint64_t INCREMENT = 1442695040888963407U;

/* The state after `values` values, by composing the generator with itself. */
static uint64_t random_after(uint64_t values) {
    uint64_t state = SEED;
    uint64_t multiplier = MULTIPLIER;
    uint64_t increment = INCREMENT;
    for (; values != 0; values >>= 1U) {
        if (values & 1U)
            state = multiplier * state + increment;
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
    return state;
}

static uint64_t random_next(uint64_t *state) {
    *state = MULTIPLIER * *state + INCREMENT;
    return *state;
}

static double uniform(uint64_t value) {
    return (double)(value % UINT64_MAX) * 0x1p-64;
}

struct column column_from(const struct distribution *distribution, int64_t x, int64_t y) {
    struct column column = {
        .mean = kinds[distribution->kind].mean(distribution, (double)x),
        .top = distribution->side - 1,
        .row = y,
        .random = random_after(2 * (uint64_t)(x * distribution->side + y)),
    };
    if (distribution->kind == PATCH) {
        column.bottom = (int64_t)distribution->parameter[BOTTOM];
        column.top = column.mean > 0 ? (int64_t)distribution->parameter[TOP] : -1;
    }
    return column;
}

int64_t column_next(struct column *column) {
    const uint64_t first = random_next(&column->random);
    const uint64_t second = random_next(&column->random);
    const int64_t row = column->row++;
    const double mean = column->mean;
    if (row < column->bottom || row > column->top)
        return 0;
    if (mean < 1)
        return second % UINT32_MAX <= (uint64_t)(mean * UINT32_MAX);
    const double normal = sqrt(-2 * log(uniform(first))) * cos(2 * M_PI * uniform(second));
    return (int64_t)fmax(mean + 0.15 * mean * normal + 0.5, 0);
}
