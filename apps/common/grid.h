/* What the programs on regular grids share. */
#ifndef APP_GRID_H
#define APP_GRID_H

#include <stdint.h>

/* Compiles a static function for several instruction sets, and picks one when the program loads.
 * They all round alike, since the apps are built without contraction or reassociation. */
#ifdef __x86_64__
#define APP_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define APP_VECTORISED
#endif

/* From `begin` up to, but without, `end`. */
typedef struct app_range {
    int64_t begin, end;
} app_range;

/* One of `parts` ranges that cover 0 to `total` and differ in length by 1 at most. */
static inline app_range app_share(int64_t total, int64_t parts, int64_t part) {
    return (app_range){total * part / parts, total * (part + 1) / parts};
}

#endif
