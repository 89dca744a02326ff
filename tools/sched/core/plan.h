/* Which jobs run, and on how many cores. The live scheduler and the replay of a trace both decide
 * here, from what a real scheduler can know: no true run time and no speed-up curve. */
#ifndef TOOLS_SCHED_CORE_PLAN_H
#define TOOLS_SCHED_CORE_PLAN_H

#include <stddef.h>

static constexpr int MOST_CORES = 1 << 24;

/* A moldable job's size is chosen when it starts. A malleable one's can change at any time. */
enum kind { RIGID, MOLDABLE, MALLEABLE };

struct demand {
    enum kind kind;
    int least, wanted, greatest; /* in rising order; all the same for a rigid job */
    int size;                    /* 0 while it waits */
    bool stuck;                  /* it runs, and can't be resized for now */
    double work;                 /* core-seconds left by its owner's estimate, or INFINITY */
    double efficiency;           /* as last measured; 1 until then */
    int target;                  /* the decision: its next size, or 0 to go on waiting */
};

/* Sets each job's target. Jobs come in the order of their arrival. */
void plan_decide(struct demand *const *jobs, size_t count, int cores, bool backfill);

/* Takes the time that a job has run off its estimate. */
void plan_credit(struct demand *job, double seconds);

#endif
