/* Timing a round of steps, from the moments at which objects read knobs. Pure functions.
 *
 * A stretch is timed by the objects that come last, since they bound the job: from the last reading
 * in its head, in which a new value settles, to the last in its body. */
#ifndef RUNTIME_TUNING_LAPS_H
#define RUNTIME_TUNING_LAPS_H

#include "runtime/tuning/search.h"

/* Three stretches in a row, or none if their length is 0. */
struct course {
    uint64_t first, stretch;
    bool trial; /* the second has another value */
};

struct stamp {
    bool made;
    uint64_t step;
    double time;
};

/* What one rank has seen of a round, or all ranks. Starts zeroed. */
struct laps {
    struct stamp opening, latest;
    struct stamp heads[STRETCHES], bodies[STRETCHES];
    double watts[STRETCHES]; /* NAN if a stretch was too short to tell */
    bool overrun;            /* the value on trial is so slow that the round should end now */
};

struct timing {
    bool measured;                                /* the three stretches were */
    bool unfinished;                              /* some objects still seem to be in them */
    double seconds[STRETCHES], joules[STRETCHES]; /* of a step */
    uint64_t given_up_after; /* steps of the trial, or 0 if it ran to its end */
    double pace;             /* the seconds of a step over the whole round, or 0 */
};

static inline uint64_t course_head(uint64_t stretch) {
    return (stretch + 4) / 5;
}

/* An object at this step has read a knob. Returns the stamp that this changes, if any. */
const struct stamp *laps_note(struct laps *laps, struct course course, uint64_t step, double time);

void laps_merge(struct laps *into, const struct laps *from);
struct timing laps_timing(const struct laps *laps);

#endif
