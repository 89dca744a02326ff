/* Power control has three levels. Each rank slows itself as ordered; the first rank of each chip
 * samples it and gives those orders; the root directs the chips. These notes pass between them. */
#ifndef POWER_CONTROLLER_NOTES_H
#define POWER_CONTROLLER_NOTES_H

#include "power/governor.h"

#include <math.h>

extern const struct controller power_controller;

/* The same on all ranks, from a start to the next stop. */
struct power_plan {
    const struct power_options *options;
    const struct platform *platform;
    struct demands demands;
    double cap;    /* 0 for none */
    double budget; /* at the start, which a ramp can hold apart from the cap */
    double period; /* between samples */
    bool resumed;  /* the job has had a start before */
};

enum note_kind { NOTE_ORDER, NOTE_USAGE, NOTE_DIRECTIVE, NOTE_REPORT };

/* A setting as a rank sees it: the clock as a share of its top rate. */
struct pace {
    double clock, duty;
};

/* From a chip to each of its ranks, at each sample. */
struct order {
    struct pace pace, planned;
    bool vacated;
    double celsius, hertz;
    double watts, joules; /* the rank's share; the joules are new since the last order */
};

/* The rank's answer: what it did since the last. */
struct usage {
    double seconds;
    double activity, work; /* each second */
    double calls;
    bool refilled; /* many objects have arrived */
};

/* From the root to a chip. */
struct numbered_directive {
    struct directive directive;
    uint64_t number;
    bool profiling;
};

/* What a chip has done over some seconds. */
struct tally {
    double seconds, joules, calls;
    double work;   /* of its busiest rank */
    double cycles; /* that it was allowed */
};

/* From a chip to the root. */
struct report {
    struct ladder ladder;
    struct tally tally; /* since its last report */
    uint64_t obeyed;    /* the directive in force from now on */
    double celsius, speed, most_speed;
    bool wants_vacating;
    bool surprised; /* it was steered down, and has now been given much more work */
};

/* What a chip tells the root at a start. */
struct introduction {
    struct chip chip;
    int ranks;
};

static inline void note_send(int rank, enum note_kind kind, const void *note, size_t size) {
    controller_send(&power_controller, rank, &kind, sizeof kind, note, size);
}

static inline void tally_add(struct tally *sum, struct tally more) {
    *sum =
        (struct tally){sum->seconds + more.seconds, sum->joules + more.joules,
                       sum->calls + more.calls, sum->work + more.work, sum->cycles + more.cycles};
}

/* Until the root has heard from them all, each rank has an equal share. */
static inline struct directive first_directive(const struct power_plan *plan, int ranks) {
    const double watts = plan->cap > 0 ? plan->budget * ranks / tern_ranks() : INFINITY;
    return (struct directive){watts, watts, INFINITY, false};
}

/* How often the chips report and the root plans, which takes it longer with more of them. */
static inline double round_seconds(void) {
    return fmax(0.05, 1e-3 * tern_ranks());
}

#endif
