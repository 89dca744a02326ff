/* The command line of `tern run`. */
#ifndef TOOLS_RUN_OPTIONS_H
#define TOOLS_RUN_OPTIONS_H

#include "runtime/link/home.h"
#include "tools/run/policy.h"

enum { MOST_RANKS = 1 << 17, MOST_HOSTS = 4096, LONGEST_HOST_NAME = 128 };

struct run_options {
    char job[LONGEST_JOB_NAME + 1];
    char this_host[LONGEST_HOST_NAME + 1];
    struct share shares[MOST_HOSTS + 1]; /* exactly one is local */
    size_t hosts;
    const char *rsh, *launcher, *store; /* NULL unless given */
    double timeout;
    bool no_standby, help;
    char **command; /* the program and its arguments */
};

bool options_parse(struct run_options *options, int argc, char **argv, struct problem *problem);
void options_print_help(void);

#endif
