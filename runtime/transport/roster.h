/* Which processes are the ranks. It lists runs of consecutive processes, so its size follows the
 * gaps in a mask, not the size of the job. Its bytes can be copied and compared as they are. */
#ifndef RUNTIME_TRANSPORT_ROSTER_H
#define RUNTIME_TRANSPORT_ROSTER_H

#include <stddef.h>
#include <stdint.h>

struct roster {
    int32_t ranks, run_count;
    struct roster_run {
        int32_t process, rank; /* of its first */
    } runs[];
};

/* These four return memory from malloc. A mask has a '1' for each rank, and a '0' for each other.
 */
struct roster *roster_of_all(int processes);
struct roster *roster_of_mask(const char *mask);
struct roster *roster_of_either(const struct roster *a, const struct roster *b);
struct roster *roster_copy(const struct roster *roster);

size_t roster_size(const struct roster *roster);
bool roster_equal(const struct roster *a, const struct roster *b);

int roster_process(const struct roster *roster, int rank);

/* -1 for a masked process. */
int roster_rank(const struct roster *roster, int process);

#endif
