#include "runtime/link/server.h"
#include "tools/run/slurm.h"

#include <ctype.h>
#include <stdlib.h>

/* Returns 0 unless there is one from 1 up. */
static int take_number(const char **text) {
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end;
    const long number = strtol(*text, &end, 10);
    *text = end;
    return number <= MOST_RANKS ? (int)number : 0;
}

bool slurm_read_counts(const char *text, int *counts, size_t nodes) {
    size_t filled = 0;
    do {
        const int count = take_number(&text);
        size_t repeats = 1;
        if (starts_with(text, "(x")) {
            text += 2;
            repeats = (size_t)take_number(&text);
            if (*text++ != ')')
                return false;
        }
        if (!count || !repeats || repeats > nodes - filled)
            return false;
        while (repeats--)
            counts[filled++] = count;
    } while (*text++ == ',');
    return !text[-1] && filled == nodes;
}
