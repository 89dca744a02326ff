/* Memory that is there, or a clear refusal. */
#ifndef APP_MEMORY_H
#define APP_MEMORY_H

#include <stddef.h>

/* calloc that never returns nullptr. */
__attribute__((returns_nonnull)) void *app_allocate(size_t count, size_t size);

/* Fails unless this host can hold its share of `bytes` spread evenly over `ranks`. `advice` says
 * which arguments to lower. Call it first: Linux grants too much, and kills the process later. */
void app_require_memory(double bytes, int ranks, const char *advice);

#endif
