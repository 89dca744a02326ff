/* What a case is: work, who does it, and what the figures are held against. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "kernels/harness.h"
#include "peers/floors.h"
#include "peers/raw_mpi.h"

/* Who can run a case. Sets of them are sums of these bits. */
enum role {
    TERN = 1 << 0,
    FLOOR = 1 << 1,
    RAW_MPI = 1 << 2,
    CHARM_THREADS = 1 << 3,
    CHARM_MPI = 1 << 4,
    CHARM_TRAM = 1 << 5,    /* the MPI build, aggregating */
    DEFAULTS = 1 << 6,      /* Tern without the case's flags */
    UNBALANCED = 1 << 7,    /* Tern with --tern-lb=none */
    PERFECT = 1 << 8,       /* the time of one undisturbed rank, over the capacity that Tern has */
    SWEEP = 1 << 9,         /* Tern with the best strategy and fixed period */
    CHARM_FT = 1 << 10,     /* the netlrts syncft build, under charmrun */
    UNSUPERVISED = 1 << 11, /* Tern under plain mpiexec */
    COLD = 1 << 12,         /* tern run --no-standby */
    ALLOWANCE = 1 << 13,    /* the same for one rank of `recover-small`, plus the case's floor */
    LAST_ROLE = ALLOWANCE
};
enum {
    CHARM = CHARM_THREADS | CHARM_MPI,
    TWINS = CHARM | CHARM_TRAM | CHARM_FT,
    WITHOUT_STANDBY = COLD | ALLOWANCE
};

/* Tern's figure, over the least of those `against` if there are any, is at most `target`. */
struct goal {
    unsigned against;
    double target; /* 0 for none */
    const char
        *figure; /* the name on a line of the programs' output; nullptr for the case's time */
    bool at_least;
};

enum { MAX_GOALS = 4 };

struct bench_case {
    const char *name;
    int ranks;
    bool two_hosts;
    bool supervised;   /* Tern runs under `tern run` */
    bool disturbed;    /* a busy process shares the second core */
    bool close;        /* its target is within the noise of a few runs, so it gets more */
    bool whole_launch; /* the time is the launcher's, from start to exit */

    /* Tern's side is one of these three. */
    kernel *kernel;
    int (*main)(const struct work *work, int argc, char **argv);
    const char *app;

    struct work work;             /* rounds and turns default to 1, laps to a warm-up and 5 */
    const char *arguments, *tiny; /* an app's, and the same for --quick */
    const char *flags;            /* Tern's */

    floor_function *floor;
    raw_kernel *raw;
    const char *raw_app;
    const char *twin; /* the name of a kernel in the Charm++ twin */
    const char *twin_flags;
    const char *sweep_of; /* a case to sweep in place of this one */

    struct goal goals[MAX_GOALS];
};

struct group {
    const char *name;
    const struct bench_case *cases; /* up to one without a name; nullptr for tern-bench-NAME's */
};

/* Up to one without a name. */
extern const struct group groups[];

const struct bench_case *find_case(const char *name);

/* The case's work with its defaults filled in. `laps` is 0 to leave them as they are. */
struct work work_of(const struct bench_case *which, bool quick, int laps);

#endif
