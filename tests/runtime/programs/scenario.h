/* Self-checking Tern programs. A program runs the scenarios named on its command line, or else all
 * its SCENARIOs, one after another: the first from the start callback, the rest from a handler.
 *
 * A scenario sets objects going and returns how often they will call pass(). It has passed when the
 * job is quiet after exactly that many calls. The last line of a good run is "all passed". */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include <tern.h>

/* Holds on any number of ranks, under chaos and under any balancing. */
#define SCENARIO(name) DEFINE_SCENARIO(name, true)

/* Runs only when named, because it needs certain flags, takes long, or is meant to fail. */
#define SPECIAL(name) DEFINE_SCENARIO(name, false)

#define CHECK(condition)                                                                        \
    ((condition) ? (void)0                                                                      \
                 : tern_fail("%s:%d: not true on rank %d: %s", __FILE__, __LINE__, tern_rank(), \
                             #condition))

void pass(void);

/* The sum of these values is printed, so that a test can compare runs. */
void pass_with(uint64_t value);

/* A type whose state holds no pointers. */
#define PLAIN_OBJECT(type, entries)                                          \
    TERN_OBJECT(type, entries);                                              \
    static void type##_serialise(struct type *self, tern_archive *archive) { \
        tern_value(archive, self);                                           \
    }                                                                        \
    static_assert(true, "")

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* The running object's first index, and the member of its collection with another. */
int me(void);
tern_ref member(int64_t index);
tern_ref everyone(void);

/* Migrates this many ranks up, wrapping round. */
void move_by(int ranks);

/* A fixed pseudo-random function. */
uint64_t scramble(uint64_t value);

/* Bytes that depend on the seed and on their position. `patterned` is from malloc. */
void fill(uint8_t *bytes, size_t size, uint64_t seed);
uint8_t *patterned(size_t size, uint64_t seed);
bool has_pattern(const uint8_t *bytes, size_t size, uint64_t seed);

/* Sums over all ranks, delivered to a MESSAGE entry that takes a `struct survey`. */
struct survey {
    tern_stats stats; /* its per-rank counters only */
    uint64_t memory;  /* bytes in use */
};
void take_survey(tern_callback answer);

struct scenario {
    const char *name;
    int (*begin)(void);
    bool by_default;
};
void add_scenario(struct scenario scenario);

#define DEFINE_SCENARIO(name, by_default)                                        \
    static int scenario_##name(void);                                            \
    __attribute__((constructor(1000 + __LINE__))) static void add_##name(void) { \
        add_scenario((struct scenario){#name, scenario_##name, by_default});     \
    }                                                                            \
    static int scenario_##name(void)

#endif
