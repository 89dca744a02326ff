/* Checking the directories of --tern-checkpoint-dir and --tern-restart, before the job starts. */
#ifndef FT_DIRECTORY_H
#define FT_DIRECTORY_H

#include "runtime/controller.h"

/* Both are absolute, or empty. */
struct directories {
    char save[PATH_MAX], restart[PATH_MAX];
};

/* On the root. Creates the first if need be. A job that is only just starting gets it only if no
 * other job is using it, and it has no checkpoints but those that are restarted from. Only such a
 * job needs the second to be there. */
void directories_open(struct directories *directories, const struct options *options, bool first,
                      struct text *problem);
/* After a recovery, the rank that was killed may still hold the lock: call this until it is true.
 */
bool directories_try_lock(void);

void directories_close(void);

#endif
