/* The job's ranks as MPI sees them, and the blocking calls of start-up and shut-down. */
#ifndef RUNTIME_TRANSPORT_WORLD_H
#define RUNTIME_TRANSPORT_WORLD_H

#include "runtime/base/text.h"
#include "runtime/transport/roster.h"

#include <stdint.h>

enum { WORLD_MOST_RANKS = 1 << 22 };

/* The ranks are the processes that aren't masked, numbered afresh. */
struct world {
    int rank, ranks; /* the first is -1 in a masked process */
    int process, processes;
    struct roster *roster;
    int32_t epoch;   /* counts the changes of that */
    int seat, seats; /* like `process` and `processes`, on this host */
    int *seated;     /* the process in each seat, ascending */
    int *mates;      /* the ranks on this host, ascending */
    int mate_count;
    int handle; /* Tern's own communicator, in a form that needs no MPI header */
};

extern HIDDEN struct world world;

/* Starts MPI unless the program has, and returns the handle of all its ranks. */
int world_start(int *argc, char ***argv);
/* Prints which MPI the program uses, for tern run to find its launcher. Returns an exit status. */
int world_identify(void);
/* Finalises MPI if world_start started it. */
void world_finish(void);

void world_open(int handle);
void world_close(void);

static inline int world_process_of(int rank) {
    return roster_process(world.roster, rank);
}

/* A process's seat, or -1 if it is on another host. */
int world_seat_of(int process);

void world_regroup(const struct roster *roster, int32_t epoch);

/* These are over all processes. */
void world_share(void *bytes, size_t size);
void world_share_on_host(void *bytes, size_t size);
void world_collect_on_host(const void *mine, void *all, size_t size_each);
void world_merge_on_host(void *bytes, size_t size); /* sets each bit that any has set */
void world_meet_on_host(void);
double world_least(double mine);

/* If any rank has a problem, the first prints it and all exit. */
void world_agree(const struct text *problem);

/* Every rank calls this to exit. */
[[noreturn]] void world_exit(int status);
/* One rank calls this to end them all. */
[[noreturn]] void world_abort(void);

#endif
