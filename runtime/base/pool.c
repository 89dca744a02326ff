#include "runtime/base/pool.h"

#include <string.h>
#include <sys/mman.h>

enum { FIRST_SLAB = 1 << 20, LATER_SLAB = 32 << 20 };

struct slab {
    char *start;
    size_t size;
};

struct pool_block *pool_lists[POOL_CLASSES];

static struct {
    VECTOR(struct slab) slabs;
    char *next;
    size_t left;
} pool;

static void add_slab(void) {
    const size_t size = pool.slabs.count ? LATER_SLAB : FIRST_SLAB;
    const struct slab slab = {memory_pages(size), size};
    /* Page faults are most of the cost of creating many objects. Small jobs stay small. */
    if (pool.slabs.count)
        (void)madvise(slab.start, size, MADV_HUGEPAGE);
    vector_add(&pool.slabs, slab);
    pool.next = slab.start;
    pool.left = size;
}

void *pool_carve(size_t size) {
    size = round_up(size, size <= POOL_FINE ? 16 : POOL_COARSE_STEP);
    if (pool.left < size)
        add_slab();
    char *block = pool.next;
    pool.next += size;
    pool.left -= size;
    return block;
}

void pool_close(void) {
    for (size_t i = 0; i < pool.slabs.count; i++)
        munmap(pool.slabs.at[i].start, pool.slabs.at[i].size);
    vector_free(&pool.slabs);
    pool.left = 0;
    memset((void *)pool_lists, 0, sizeof pool_lists);
}
