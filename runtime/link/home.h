/* The user's private folder in /dev/shm. It holds a folder for each job that is supervised from
 * this host, under the job's name, and one for each agent, under a dot and a random token. Whoever
 * uses one holds a lock on it, so one without a lock is the remains of a dead job. */
#ifndef RUNTIME_LINK_HOME_H
#define RUNTIME_LINK_HOME_H

#include "runtime/link/text.h"

#include <time.h>

enum { LONGEST_JOB_NAME = 64 };

#define CONTROL_SOCKET "control"
#define AGENT_SOCKET "agent"
#define START_SCRIPT "start"
/* In an agent's folder, a link to a store that lies elsewhere, and how that one's name starts. */
#define STORE_LINK "store-link"
#define STORE_PREFIX "tern-store"

/* Letters, digits, '.', '_' and '-', and neither '.' nor '-' first. */
bool is_plain_name(const char *name, size_t longest);
bool check_job_name(const char *name, struct problem *problem);

char *home_path(const char *name);

/* Makes a folder of the home if need be, and returns a descriptor that holds its lock. Returns -1,
 * with errno EWOULDBLOCK if it is wanted `alone` and is in use. */
int home_claim(const char *name, bool alone, struct problem *problem);

/* Removes a folder of the home, whoever else holds it, then closes the lock and sweeps. */
void home_release(const char *name, int lock);

/* Removes the remains of dead jobs, and the home itself if that leaves it empty. */
void home_sweep(void);

/* Removes the segments that killed ranks have left in /dev/shm since a time.
 * Returns false if one is too new to judge. */
bool home_sweep_segments(time_t since);

void remove_tree(const char *path);

#endif
