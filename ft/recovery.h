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

/* Where to look. */
struct sources {
    const char *store;   /* this host's, or nullptr */
    const char *own;     /* a directory of this job's, or empty */
    const char *restart; /* one that other jobs may be writing to, or empty */
    uint64_t origin_id;  /* if not 0, the only checkpoint there that is this job's past */
    /* If not 0, it goes before newer ones: they were never committed, and may lack a second copy.
     */
    uint64_t last_id;
};

/* Collective. */
struct recovery recovery_run(const struct sources *sources);

#endif
