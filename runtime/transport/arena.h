/* This rank's part of the shared memory for large payloads. Only it allocates there; any rank of
 * the host may free. */
#ifndef RUNTIME_TRANSPORT_ARENA_H
#define RUNTIME_TRANSPORT_ARENA_H

#include "runtime/transport/blob.h"

/* A blob with one reference, or nullptr if there is no room. */
struct blob *arena_get(size_t size);
void arena_put(struct blob *blob);
void arena_close(void);

#endif
