/* Regions: parts of a handler that the report and the trace time under a name of their own. */
#ifndef TERN_REGION_H
#define TERN_REGION_H

#include "base.h"

enum { TERN_MAX_REGION_NAME = 63 };

typedef struct tern_region_site_ {
    const char *name;
    struct tern_region_totals_ *totals;
} tern_region_site_;

/* A region lasts from here to the end of the enclosing block, however that is left. The name is a
 * string literal, and regions of one name are added up. They may nest, one to a line. Without
 * --tern-report and
 * --tern-trace nothing is measured. From: start, handler, task, hook. */
#define tern_region(name) TERN_REGION_AT_(name, __LINE__)

/* clang-format off */
#define TERN_REGION_AT_(name, serial) TERN_REGION_(name, serial)
#define TERN_REGION_(name, serial) \
    static_assert(sizeof("" name) <= TERN_MAX_REGION_NAME + 1, \
                  "a region's name is a string literal of at most 63 bytes"); \
    static tern_region_site_ tern_site_##serial = {name, NULL}; \
    __attribute__((cleanup(tern_region_end_), unused)) \
    struct tern_region_totals_ *const tern_region_##serial = tern_region_begin_(&tern_site_##serial)
/* clang-format on */

TERN_API_ struct tern_region_totals_ *tern_region_begin_(tern_region_site_ *site);
TERN_API_ void tern_region_end_(struct tern_region_totals_ *const *open);

#endif
