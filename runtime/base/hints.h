/* What the hot paths tell the compiler and the processor. */
#ifndef RUNTIME_BASE_HINTS_H
#define RUNTIME_BASE_HINTS_H

#include <stddef.h>

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define likely(condition) __builtin_expect(!!(condition), 1)
#define HOT static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
/* Lets other files reach a variable without the shared library's indirection. */
#define HIDDEN __attribute__((visibility("hidden")))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

enum { CACHE_LINE = 64 };

/* `unit` is a power of two. */
static inline size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) & ~(unit - 1);
}

static inline void cpu_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb"); /* on most cores, yield takes no time at all */
#endif
}

HOT void prefetch_to_write(const void *line) {
#if defined(__x86_64__)
    __asm__ volatile("prefetchw (%0)" : : "r"(line)); /* the built-in needs -mprfchw for it */
#else
    __builtin_prefetch(line, 1);
#endif
}

#endif
