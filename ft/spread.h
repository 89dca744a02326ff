/* Where a checkpoint's objects go: each rank gets the same load, and as little as can be leaves the
 * host that has it. A pure function. */
#ifndef FT_SPREAD_H
#define FT_SPREAD_H

#include "runtime/controller.h"

enum { SPREAD_ON_DISK = -1 };

struct spread_part {
    double load;
    int host; /* the lowest rank where its copy is, or SPREAD_ON_DISK */
    bool own; /* its objects were on that host, too */
    VECTOR(struct image_share) shares;
};

/* Fills in the shares, at least one for each part. `hosts` has the host of each rank. Where the
 * parts fit the ranks one to one, each goes back whole. */
void spread_parts(struct spread_part *parts, size_t count, const int *hosts, int ranks);

#endif
