#include "tools/sched/core/lines.h"

#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool lines_open(struct lines *lines, const char *path, struct problem *problem) {
    *lines = (struct lines){.path = path, .file = gzopen(path, "rbe")};
    return lines->file || problem_set(problem, "cannot read %s: %s", path, strerror(errno));
}

void lines_blame(struct lines *lines, struct problem *problem) {
    const struct problem cause = *problem;
    problem_set(problem, "%s:%zu: %s", lines->path, lines->number, cause.text);
    lines->failed = true;
}

/* Returns whether there was a line. It ends with LF, CRLF or CR. */
static bool read_line(struct lines *lines, struct problem *problem) {
    size_t length = 0;
    int byte;
    lines->number++;
    while ((byte = gzgetc(lines->file)) > 0 && byte != '\n' && byte != '\r' &&
           length < LONGEST_LINE)
        lines->text[length++] = (char)byte;
    lines->text[length] = 0;
    if (byte == '\r' && (byte = gzgetc(lines->file)) >= 0 && byte != '\n') {
        gzungetc(byte, lines->file);
        return true;
    }
    if (byte == '\n')
        return true;
    if (byte >= 0) {
        if (byte)
            problem_set(problem, "the line has more than %d bytes", LONGEST_LINE);
        else
            problem_set(problem, "there is a zero byte; save the file as UTF-8 text");
        lines_blame(lines, problem);
        return false;
    }
    int error;
    const char *why = gzerror(lines->file, &error); /* which starts with the path */
    lines->failed = error != Z_OK && !problem_set(problem, "cannot read %s", why);
    return length && !lines->failed;
}

char *lines_next(struct lines *lines, struct problem *problem) {
    while (!lines->failed && read_line(lines, problem)) {
        const bool marked = starts_with(lines->text, BYTE_ORDER_MARK);
        char *line = trim(lines->text + (marked ? strlen(BYTE_ORDER_MARK) : 0));
        if (*line)
            return line;
    }
    return nullptr;
}

bool lines_close(struct lines *lines) {
    gzclose(lines->file);
    return !lines->failed;
}
