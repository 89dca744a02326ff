/* The command line of `tern run`. */
#ifndef TOOLS_RUN_OPTIONS_H
#define TOOLS_RUN_OPTIONS_H

#include "runtime/link/home.h"
#include "runtime/link/server.h"
#include "tools/run/slurm.h"

enum { MOST_HOSTS = 4096, LONGEST_HOST_NAME = 128 };

struct run_options {
    char job[LONGEST_JOB_NAME + 1];
    char this_host[LONGEST_HOST_NAME + 1];
    struct share shares[MOST_HOSTS + 1]; /* exactly one is local */
    size_t hosts;
    struct allocation allocation;
    int ranks;                          /* 0 for as many as Slurm has room for */
    const char *rsh, *launcher, *store; /* nullptr unless given */
    double timeout;
    int least, greatest;
    bool scheduled, no_standby, help;
    char **command; /* the program and its arguments */
};

bool options_parse(struct run_options *options, int argc, char **argv, struct problem *problem);

/* Gives each host its ranks, once the allocation is known. */
bool options_place(struct run_options *options, struct problem *problem);

/* Under Slurm: gives a host its node's name, and its slots unless it has a limit already. */
bool options_admit(const struct run_options *options, struct share *share, struct problem *problem);

/* Adds the hosts of a list as --hosts does. Their names point into it. */
bool options_add_hosts(struct run_options *options, char *list, enum role role,
                       struct problem *problem);

/* Where a host is among the shares; their count if it isn't. */
size_t options_find_host(const struct run_options *options, const char *name);

void options_print_help(void);

#endif
