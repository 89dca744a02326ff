/* When to try what: searches the knobs in turn within a budget, then watches the time of a step.
 * Pure functions, which the root calls after each round. */
#ifndef RUNTIME_TUNING_TUNER_H
#define RUNTIME_TUNING_TUNER_H

#include "runtime/options/tuning.h"
#include "runtime/tuning/laps.h"

#include <tern/knob.h>

enum { NO_KNOB = -1 };

struct observation {
    struct timing timing;
    double elapsed; /* since the round began */
    double pause;   /* what this pause has cost so far */
    double busy;    /* the share of the ranks' time that handlers took */
    double grain;   /* the seconds of a mean handler */
};

/* A round: `wait` steps, three stretches, and `margin` steps for the last objects to leave them. */
struct plan {
    bool extends; /* the round goes on instead, for another margin */
    int knob;     /* on trial in the second stretch */
    int64_t value;
    uint64_t wait, stretch, margin;
};

enum news_kind { NEWS_SEARCHING, NEWS_TRIED, NEWS_IMPROVED, NEWS_SETTLED };

struct news {
    enum news_kind kind;
    int knob, trials;
    int64_t value;
    double gain; /* as a share of the cost: of this trial, or else of the knob's search so far */
    const char *reason;
};

struct tuner {
    /* Set by the caller; the rest starts zeroed. */
    const tern_knob_ *knobs[MOST_KNOBS]; /* nullptr for one that isn't searched */
    bool for_energy;
    double budget;
    int64_t values[MOST_KNOBS]; /* the best so far */
    double usual; /* the seconds of a step with them, once they are settled and watched; or 0 */
    const char *cause; /* why to search anew after this round, or nullptr */

    struct plan plan;
    struct news news[2 * MOST_KNOBS + 2]; /* of the last call */
    size_t news_count;

    bool searching;
    int knob, pass;
    bool unsettled; /* a knob has changed since an earlier one was searched */
    const char *reason;
    struct search search;
    double knob_ratio,
        ratio;       /* of the cost now to that before this knob's search, and before all */
    double expected; /* seconds of a step, from the first trial and the gains since */
    int odd_rounds;  /* in a row; negative for quicker ones */

    double age, credit, pace, pause; /* in seconds */
    uint64_t least_stretch, lag;
    int extensions;
};

/* Takes in the round that has ended, and plans the next. */
struct plan tuner_advance(struct tuner *tuner, const struct observation *seen);

/* The seconds of a step if the knobs are settled, else 0. Another tuner can take it as `usual`. */
double tuner_settled_pace(const struct tuner *tuner);

/* Which way to look first, from what a knob affects and how the job runs: 1 or -1. */
int tuner_first_way(unsigned effects, const struct observation *seen);

#endif
