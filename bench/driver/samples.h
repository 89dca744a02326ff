/* Samples, and the comparison of like with like. Pure functions. */
#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include "cases.h"

/* How far apart the two cores were, before and after a run. */
enum state { NEAR, FAR, CHANGED };

struct sample {
    enum role role;
    int contender;
    enum state state;
    double line;               /* the cache-line floor beside it */
    double figures[MAX_GOALS]; /* one a goal; NAN if the run has none */
};

struct samples {
    struct sample *each;
    size_t count;
};

struct comparison {
    double tern, reference, ratio; /* NAN where samples are lacking */
    int best;                      /* the contender behind `reference`, or -1 */
};

enum state state_between(double line_before, double line_after, double far);

/* The median of a contender's samples in a state, or NAN. */
double median_figure(const struct samples *samples, int contender, int goal, enum state state);

/* Contender 0 against the best of those in the roles `against`. A rival that has samples, but none
 * in this state, might be the best, so then there is no ratio. */
struct comparison compare(const struct samples *samples, unsigned against, int goal,
                          enum state state);

#endif
