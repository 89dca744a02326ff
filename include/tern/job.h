/* Starting and ending a job, and what a program can ask about it. */
#ifndef TERN_JOB_H
#define TERN_JOB_H

#include "base.h"

/* Runs on rank 0, before any handler, with the command line less Tern's own flags. */
typedef void tern_start(int argc, char **argv);

/* The whole of a program's main. Returns the exit status, the same on every rank: what tern_exit
 * was given, or 0 when nothing is left to run. If something is still awaited then, the job says
 * who waits for what, and fails. */
TERN_API_ int tern_main(int argc, char **argv, tern_start *start);

/* For an MPI program instead, collectively over `communicator`, between MPI_Init and MPI_Finalize:
 * open, run any number of times, close. tern_run returns as tern_main does. Objects, and messages
 * that tern_exit left queued, last from one run to the next. `argv` must last until tern_close. */
#define tern_open(communicator, argc, argv) tern_open_(MPI_Comm_c2f(communicator), (argc), (argv))
TERN_API_ int tern_run(tern_start *start);
TERN_API_ void tern_close(void);

/* Ends the run with a status from 0 to 255, soon after the running code returns. Of several calls
 * one wins. From: start, handler, task. */
TERN_API_ void tern_exit(int status);

/* Ends the job at once with one message on standard error, however many ranks call it, and with
 * status 1 on every rank. From: anywhere; but before Tern is open, or from another thread, each
 * rank that calls it prints. */
TERN_API_ __attribute__((noreturn, format(printf, 1, 2))) void tern_fail(const char *format, ...);

/* From: anywhere in a run, or between tern_open and tern_close. A result that depends on the first
 * two depends on the placement. tern_time gives seconds since the job began. */
TERN_API_ int tern_rank(void);
TERN_API_ int tern_ranks(void);
TERN_API_ double tern_time(void);

/* States the sizes that the job can have. A launch, resize or mask outside them is refused.
 * From: start. */
TERN_API_ void tern_limit_ranks(int least, int greatest);

/* Asks tern run, or the scheduler that started it, for this many ranks. The job goes on meanwhile,
 * and may get another size or no change. From: start, handler, task. */
TERN_API_ void tern_request_ranks(int ranks);

typedef struct tern_stats {
    /* Of this rank, since the job began. */
    double busy_seconds;   /* in handlers and tasks */
    double paused_seconds; /* stopped for balancing and checkpoints */
    uint64_t handlers;     /* handlers and tasks run */
    uint64_t sent;         /* messages to other ranks, Tern's own included */
    uint64_t forwarded;    /* messages that came here for an object that was elsewhere */
    uint64_t objects;      /* here now */
    uint64_t arrivals;     /* objects that moved here */
    uint64_t copied_bytes; /* of large payloads */
    /* Of the job. */
    uint64_t balancing_steps;
    double imbalance; /* the busiest rank's load over the mean, averaged over time */
} tern_stats;

TERN_API_ tern_stats tern_get_stats(void);

TERN_API_ void tern_open_(int communicator, int argc, char **argv);

#endif
