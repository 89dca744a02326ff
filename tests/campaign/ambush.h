/* Killing a process at the right moment. */
#ifndef TESTS_CAMPAIGN_AMBUSH_H
#define TESTS_CAMPAIGN_AMBUSH_H

#include <sys/types.h>

/* Halts a descendant again and again, and kills it once its stack shows a function whose name has
 * one of `prefixes`. Returns false if it ends first, or the time runs out. */
bool ambush(pid_t victim, const char *const *prefixes, double seconds);

/* For a moment too short to sample. Kills `trigger`, and then halts the victim on its way into and
 * out of each system call; of the halts inside such a function, it lets `skipped` pass. */
bool ambush_after(pid_t trigger, pid_t victim, const char *const *prefixes, unsigned skipped,
                  double seconds);

#endif
