#include "runtime/base/pool.h"

#include <string.h>
#include <sys/mman.h>

enum { FIRST_SLAB = 1 << 20, LATER_SLAB = 32 << 20, FAULT_AHEAD = 256 << 10 };

struct slab {
    char *start;
    size_t size;
};

struct pool_block *pool_lists[POOL_CLASSES];

static struct {
    VECTOR(struct slab) slabs;
    char *next;
    size_t left;
    char *faulted; /* the end of what has pages */
} pool;

static void add_slab(void) {
    const size_t size = pool.slabs.count ? LATER_SLAB : FIRST_SLAB;
    const struct slab slab = {memory_pages(size), size};
    /* Only now, for the kernel to gather in its own time. A fault that has to find a huge page may
     * wait for compaction or for a hypervisor, and take five times as long as small ones do. */
    if (pool.slabs.count) {
        const struct slab *full = &pool.slabs.at[pool.slabs.count - 1];
        (void)madvise(full->start, full->size, MADV_HUGEPAGE);
    }
    /* Small jobs stay small. */
    pool.faulted = pool.slabs.count ? slab.start : slab.start + size;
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
    /* Page faults are most of the cost of creating many objects. */
    if (pool.next > pool.faulted) {
        memory_fault_in(pool.faulted, FAULT_AHEAD);
        pool.faulted += FAULT_AHEAD;
    }
    return block;
}

void pool_close(void) {
    for (size_t i = 0; i < pool.slabs.count; i++)
        munmap(pool.slabs.at[i].start, pool.slabs.at[i].size);
    vector_free(&pool.slabs);
    pool.left = 0;
    memset((void *)pool_lists, 0, sizeof pool_lists);
}
