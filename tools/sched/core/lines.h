/* The lines of a text file, plain or gzip. */
#ifndef TOOLS_SCHED_CORE_LINES_H
#define TOOLS_SCHED_CORE_LINES_H

#include "runtime/link/text.h"

#include <zlib.h>

enum { LONGEST_LINE = 16 << 10 };

struct lines {
    const char *path;
    gzFile file;
    size_t number;
    bool failed;
    char text[LONGEST_LINE + 1];
};

bool lines_open(struct lines *lines, const char *path, struct problem *problem);

/* The next line that isn't blank, trimmed. nullptr at the end, and after a failure. */
char *lines_next(struct lines *lines, struct problem *problem);

/* Fails the reading, and puts the file and line before the problem's text. */
void lines_blame(struct lines *lines, struct problem *problem);

/* Returns whether nothing failed. */
bool lines_close(struct lines *lines);

#endif
