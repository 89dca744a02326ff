/* The job's ranks as MPI sees them, and the blocking calls of start-up and shut-down. */
#ifndef RUNTIME_TRANSPORT_WORLD_H
#define RUNTIME_TRANSPORT_WORLD_H

#include "runtime/base/text.h"

#include <stdbool.h>

enum { WORLD_MOST_RANKS = 1 << 22 };

struct world {
    int rank, ranks;
    int seat, seats; /* the same on this host */
    int *seated;     /* the rank in each seat, ascending */
    int handle;      /* Tern's own communicator, in a form that needs no MPI header */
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

/* A rank's seat, or -1 if it is on another host. */
int world_seat_of(int rank);

void world_share(void *bytes, size_t size);
void world_share_on_host(void *bytes, size_t size);
void world_collect_on_host(const void *mine, void *all, size_t size_each);
void world_meet_on_host(void);
double world_least(double mine);

/* If any rank has a problem, the first prints it and all exit. */
void world_agree(const struct text *problem);

/* Every rank calls this to exit. */
_Noreturn void world_exit(int status);
/* One rank calls this to end them all. */
_Noreturn void world_abort(void);

#endif
