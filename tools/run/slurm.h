/* The Slurm allocation that `tern run` finds itself in, and how steps are started there. */
#ifndef TOOLS_RUN_SLURM_H
#define TOOLS_RUN_SLURM_H

#include "runtime/link/text.h"
#include "tools/run/policy.h"

struct allocation {
    long long number;   /* of the job; 0 outside Slurm */
    char *id;           /* for scontrol, to which an array's number means all of its jobs */
    char *batch_host;   /* which Slurm never takes back */
    struct words nodes; /* in Slurm's order */
    int *slots;         /* of each node; 0 once the job no longer holds it */
};

/* slurm.c. Those that take a problem wait for Slurm's answer. */

/* Slurm's name for this host, or nullptr. */
const char *slurm_this_node(void);

/* Outside Slurm it succeeds, and leaves the allocation empty. */
bool slurm_find(struct allocation *allocation, struct problem *problem);

/* Has Slurm take back the nodes whose slots are 0. It leaves files in the working directory. */
bool slurm_shrink(struct allocation *allocation, struct problem *problem);

/* Where a node is among those that the job holds; the count of nodes if it isn't. */
size_t slurm_find_node(const struct allocation *allocation, const char *name);

/* slurm_counts.c: reads exactly `nodes` numbers from a list such as "4(x2),1". */
bool slurm_read_counts(const char *text, int *counts, size_t nodes);

/* slurm_steps.c. A setting without a value removes its variable. */

/* In a child: runs a shell command on a node, with this process's input and output. */
[[noreturn]] void slurm_exec(const char *node, const char *command);

/* For a launcher that is to start one step on the hosts with ranks. Returns those in Slurm's order,
 * with their count in `*hosts`. */
struct share *slurm_prepare_launch(const struct allocation *allocation, const struct share *shares,
                                   size_t *hosts, struct words *settings);

/* For a launcher that is to start no step. */
void slurm_hide(struct words *settings);

#endif
