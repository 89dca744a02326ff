/* Finding the newest checkpoint of which every part has a sound copy, and restoring it. */
#ifndef FT_RECOVERY_H
#define FT_RECOVERY_H

#include "ft/part.h"

struct recovery {
    struct checkpoint_name name; /* number 0 if there was none */
    uint64_t parts;
    uint64_t highest; /* number of any checkpoint that was seen, whole or not */
    bool from_disk;
};

/* Collective. `store` is this host's, or NULL; each of `directories` may be empty. */
struct recovery recovery_run(const char *store, const char *const directories[2]);

#endif
