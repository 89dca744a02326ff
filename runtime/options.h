/* Tern's flags: --tern-NAME=VALUE, or TERN_NAME in the environment. */
#ifndef RUNTIME_OPTIONS_H
#define RUNTIME_OPTIONS_H

#include "runtime/base/text.h"
#include "runtime/link/home.h"
#include "runtime/options/power.h"
#include "runtime/options/report.h"
#include "runtime/options/tuning.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

/* Holds no pointers: rank 0 reads the options and sends them to the others. */
struct options {
    uint64_t lb_period;        /* 0: automatic */
    uint64_t lb_memory;        /* 0: no limit */
    double checkpoint_seconds; /* or one of the two below */
    double mtbf;               /* 0: not stated */
    uint64_t chaos_seed, counter_start;
    char lb[64], job[LONGEST_JOB_NAME + 1];
    char lb_dump[PATH_MAX], checkpoint_dir[PATH_MAX], restart[PATH_MAX];
    struct power_options power;
    struct report_options report;
    struct tuning_options tuning;
    bool lb_log, chaos, only_mpi, unbound, help;
    bool lb_is_variable; /* it came from the environment */
    bool embedded;       /* no flag: the program called tern_open */
};

static constexpr int CHECKPOINT_AUTO = 0;
static constexpr int CHECKPOINT_OFF = -1;

/* Reads the environment, then the flags, and removes those from `argv`. Flags after "--" stay. */
void options_read(struct options *options, int *argc, char **argv, struct text *problem);

void options_print_help(FILE *to);

#endif
