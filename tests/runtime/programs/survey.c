#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef TERN_SANITIZE
size_t __sanitizer_get_current_allocated_bytes(void);

/* ASan holds on to freed memory, so the resident size says nothing. */
static uint64_t memory_in_use(void) {
    return __sanitizer_get_current_allocated_bytes();
}
#else
static uint64_t memory_in_use(void) {
    char line[256];
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file));
    fclose(file);
    char *resident = nullptr;
    strtoull(line, &resident, 10);
    return strtoull(resident, nullptr, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}
#endif

TERN_REDUCER(add_surveys, struct survey);
static void add_surveys(struct survey *into, const struct survey *from) {
    into->stats.busy_seconds += from->stats.busy_seconds;
    into->stats.handlers += from->stats.handlers;
    into->stats.sent += from->stats.sent;
    into->stats.forwarded += from->stats.forwarded;
    into->stats.objects += from->stats.objects;
    into->stats.arrivals += from->stats.arrivals;
    into->stats.copied_bytes += from->stats.copied_bytes;
    into->memory += from->memory;
}

struct surveyor {
    tern_callback answer;
};
#define SURVEYOR_ENTRIES(X)                  \
    X(MESSAGE, surveyor_look, tern_callback) \
    X(MESSAGE, surveyor_answer, struct survey)
PLAIN_OBJECT(surveyor, SURVEYOR_ENTRIES);

static void surveyor_look(struct surveyor *self, const tern_callback *answer) {
    self->answer = *answer;
    struct survey here = {tern_get_stats(), memory_in_use()};
    here.stats.objects--; /* this one */
    tern_reduce(surveyor_answer, member(0), TERN_OP(add_surveys), &here);
}

static void surveyor_answer(struct surveyor *self, const struct survey *survey) {
    tern_call(self->answer, survey);
    tern_destroy(tern_own_collection());
}

void take_survey(tern_callback answer) {
    tern_create(surveyor_look, tern_each_rank(), &answer);
}
