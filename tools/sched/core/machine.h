/* The hosts that a queue has. A placement is an array of a job's ranks on each. */
#ifndef TOOLS_SCHED_CORE_MACHINE_H
#define TOOLS_SCHED_CORE_MACHINE_H

#include "runtime/link/text.h"

enum { MOST_NODE_CORES = 4096 };

struct node {
    char *name;
    int cores;
    int unused; /* below 0 where somebody else has enlarged a job */
};

struct machine {
    struct node *nodes;
    size_t count;
};

/* Adds the hosts of a list such as "a:4,b:8". */
bool machine_add(struct machine *machine, char *list, struct problem *problem);
void machine_free(struct machine *machine);

/* nullptr if there is no such host. */
struct node *machine_find(const struct machine *machine, const char *name);
int machine_cores(const struct machine *machine);
int machine_ranks(const struct machine *machine, const int *placement);

/* Brings a placement to a size, on as few hosts as it can without moving a rank, and takes what it
 * adds from the unused cores. Returns false, with nothing changed, if those are too few. */
bool machine_fit(struct machine *machine, int *placement, int size);

/* As `tern run --hosts` takes it, from malloc. */
char *machine_list(const struct machine *machine, const int *placement);

#endif
