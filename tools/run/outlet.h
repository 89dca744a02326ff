/* Standard output or error, written by a child process. The ranks share these descriptors, so they
 * can't be made non-blocking, and a reader that stalls must not stop the supervisor. */
#ifndef TOOLS_RUN_OUTLET_H
#define TOOLS_RUN_OUTLET_H

#include "runtime/link/loop.h"

#include <sys/types.h>

enum { FROM_SUPERVISOR = -1 };

struct outlet {
    int target, socket;
    pid_t writer; /* 0 until there is something to write; it exits with an errno */
    bool closed;
    struct chunk *first, *last;
};

/* Takes a copy of at most 64 KiB, which will be written in one piece. */
void outlet_put(struct outlet *outlet, int source, const char *bytes, size_t size);

/* Passes on the next chunk if the writer has room, or drops it if the writer has gone. */
bool outlet_pass(struct outlet *outlet, struct loop *loop, int *source, size_t *size);

/* The writer exits once it has written what it was passed. */
void outlet_close(struct outlet *outlet);

#endif
