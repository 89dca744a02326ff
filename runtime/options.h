/* Tern's flags: --tern-NAME=VALUE, or TERN_NAME in the environment. */
#ifndef RUNTIME_OPTIONS_H
#define RUNTIME_OPTIONS_H

#include "runtime/base/text.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Holds no pointers: rank 0 reads the options and sends them to the others. */
struct options {
    char lb[64];
    uint64_t lb_period; /* 0: automatic */
    uint64_t lb_memory; /* 0: no limit */
    char lb_dump[PATH_MAX];
    bool lb_log;
    bool chaos;
    uint64_t chaos_seed;
    bool only_mpi;
    bool unbound;
    uint64_t counter_start;
    bool help;
};

/* Reads the environment, then the flags, and removes those from `argv`. Flags after "--" stay. */
void options_read(struct options *options, int *argc, char **argv, struct text *problem);

void options_print_help(FILE *to);

#endif
