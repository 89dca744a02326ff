/* The supervisor's decisions, with no I/O in them. */
#ifndef TOOLS_RUN_POLICY_H
#define TOOLS_RUN_POLICY_H

#include <stddef.h>

enum role {
    ROLE_WORKER,
    ROLE_SPARE,
    ROLE_HEAD, /* only the supervisor runs there */
    ROLE_LOST,
    ROLE_LEFT
};

/* A host's part in the job. */
struct share {
    const char *host;
    enum role role;
    int ranks;
    int limit;   /* the most that it takes, or 0 */
    bool listed; /* a resize may put ranks there */
    bool local;
};

/* Workers come with the most ranks they take, or 0 for no limit. Those with a limit are filled in
 * order, the others divide the rest, and one that gets nothing becomes a spare. Returns how many
 * ranks found no place. */
int policy_place(struct share *shares, size_t count, int ranks);

/* Marks a host as lost. Returns the spare that takes its ranks, or nullptr. */
const struct share *policy_replace(struct share *shares, size_t count, size_t lost);

/* Places the ranks afresh on the listed hosts, as policy_place does. */
int policy_resize(struct share *shares, size_t count, int ranks);

/* Takes a host out. A spare takes its ranks; without one the job shrinks, but to no fewer than
 * `least`. Returns how many ranks found no place. */
int policy_drain(struct share *shares, size_t count, size_t drained, int least);

/* What a host has free, in bytes. */
struct room {
    double memory, store;
};

/* The most state that a job can have for a host to go from `before` of its ranks to `after`. That
 * is negative if the processes alone are too many. */
double policy_most_bytes(struct room room, int before, int all_before, int after, int all_after);

int policy_ranks(const struct share *shares, size_t count);

enum mishap { MISHAP_CRASH, MISHAP_DEATH, MISHAP_LAUNCH, MISHAPS };

/* Mishaps since the job last made progress. */
struct tries {
    int of[MISHAPS];
};

/* Counts a mishap. Returns whether to try again. */
bool policy_retry(struct tries *tries, enum mishap mishap);

/* Seconds before the next standby, after this many have failed in a row. */
double policy_standby_delay(int failures);

double policy_ping_period(double timeout, size_t hosts);

/* When to give a silent host up: after its agent, whose lease began at most a ping later. */
double policy_host_patience(double timeout, size_t hosts);

double policy_launch_patience(double timeout);

#endif
