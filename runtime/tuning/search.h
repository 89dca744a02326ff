/* The search of one knob's range, from trials against the best value so far. Pure functions. */
#ifndef RUNTIME_TUNING_SEARCH_H
#define RUNTIME_TUNING_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* A search gets a trial for every four values of its range, within these limits. */
enum { FEWEST_TRIALS = 8, MOST_TRIALS = 32 };

/* A trial's three stretches of steps: at the best value, at the one on trial, and at the best. */
enum stretch { BEFORE, DURING, AFTER, STRETCHES };

struct range {
    int64_t least, most;
    int first_way;  /* where to look first: 1 for up, -1 for down */
    int memory_way; /* which way takes more memory, or 0 */
};

struct point {
    int64_t value;
    double cost; /* the logarithm of its ratio to the best value's */
    int trials;
};

struct search {
    struct range range;
    int64_t best;
    struct point points[MOST_TRIALS + 1]; /* by value */
    size_t point_count;
    int trials;
    double jitters[MOST_TRIALS]; /* between the two stretches at the best value, in order of size */
};

void search_begin(struct search *search, struct range range, int64_t start);

/* The value to try next. Returns false when the search is over. */
bool search_next(const struct search *search, int64_t *value);

/* What a trial of that value may well lose, as a share of the cost. */
double search_risk(const struct search *search, int64_t value);

/* Takes the costs of a step in the trial of that value, all above 0. May change `best` to it. */
void search_learn(struct search *search, int64_t value, const double costs[STRETCHES]);

/* The trial's cost of the best value. */
double search_reference(const double costs[STRETCHES]);

/* The standard error of one trial, as a share of the cost. */
double search_noise(const struct search *search);

#endif
