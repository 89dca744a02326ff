/* The files and processes of a job's hosts. The job must have its own /dev/shm and process ids. */
#ifndef TESTS_CAMPAIGN_STORES_H
#define TESTS_CAMPAIGN_STORES_H

#include <stddef.h>

/* Each acts on all of a part's copies, of any checkpoint. The ranks must be stopped. */
void stores_corrupt_own(size_t part);
void stores_remove(size_t part);

/* Takes what room is left in this host's shared memory, and gives it all back. */
void stores_fill(void);
void stores_free(void);

/* Kills every process of a namespace host, which takes its shared memory with it. */
void host_destroy(const char *address);

/* A path in the shared memory of some live host, or nullptr. */
const char *stores_leftover(void);

#endif
