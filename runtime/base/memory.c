#include "runtime/base/memory.h"

#include "runtime/failure.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *checked(void *memory, size_t size) {
    if (!memory)
        fail("out of memory: could not get %zu bytes", size);
    return memory;
}

void *memory_get(size_t size) {
    return checked(malloc(size ? size : 1), size);
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size), count * size);
}

void *memory_resize(void *memory, size_t size) {
    return checked(realloc(memory, size ? size : 1), size);
}

void *memory_pages(size_t size) {
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return checked(pages == MAP_FAILED ? nullptr : pages, size);
}

void memory_fault_in(void *memory, size_t size) {
    enum { LARGE = 32 << 10 };
    if (size < LARGE)
        return;
    const size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)memory - into_page, into_page + size, MADV_POPULATE_WRITE);
}

/* On AMD, glibc copies with the string instruction from just over 2 KiB to the size of the L2
 * cache, and otherwise with a loop. The loop fetches each line that it overwrites, which takes
 * nearly three times as long where another core has them. But on Zen 3 the instruction is 15 times
 * as slow if the target lies just after the source, modulo a page (glibc's bug 30994). */
void memory_copy(void *to, const void *from, size_t size) {
    enum { PAGE = 4096, JUST_AFTER = 32, LOOP_PIECE = 2048, STRING_PIECE = 256 << 10 };
    const size_t lead = ((uintptr_t)to - (uintptr_t)from) % PAGE;
    const size_t piece = lead && lead < JUST_AFTER ? LOOP_PIECE : STRING_PIECE;
    for (size_t at = 0; at < size; at += piece)
        memcpy((char *)to + at, (const char *)from + at, size - at < piece ? size - at : piece);
}

void *vector_grow(void *items, size_t *room, size_t item_size) {
    *room = *room ? 2 * *room : 4;
    return memory_resize(items, *room * item_size);
}
