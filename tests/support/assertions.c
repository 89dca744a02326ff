#include "internal.h"

#include <stdio.h>
#include <string.h>

void check_outcome(const struct outcome *outcome, bool holds, const char *expected, ...) {
    if (holds)
        return;
    fflush(stdout);
    fprintf(stderr, "command: %s\nstatus: %d; of each rank:", outcome->command, outcome->status);
    for (int i = 0; i < outcome->ranks; i++)
        fprintf(stderr, " %d", outcome->rank_status[i]);
    fprintf(stderr, "\n--- standard output\n%s--- standard error\n%s--- expected: ", outcome->out,
            outcome->err);
    va_list arguments;
    va_start(arguments, expected);
    vfprintf(stderr, expected, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    fail();
}

static int ranks_with_status(const struct outcome *outcome, int status) {
    int count = 0;
    for (int i = 0; i < outcome->ranks; i++)
        count += outcome->rank_status[i] == status;
    return count;
}

void assert_status(const struct outcome *outcome, int status) {
    check_outcome(outcome,
                  outcome->status == status && ranks_with_status(outcome, status) == outcome->ranks,
                  "status %d on every rank", status);
}

void assert_succeeded(const struct outcome *outcome) {
    assert_status(outcome, 0);
}

void assert_printed(const struct outcome *outcome, const char *text) {
    check_outcome(outcome, strstr(outcome->out, text), "\"%s\" on standard output", text);
}

void assert_complained(const struct outcome *outcome, const char *text) {
    check_outcome(outcome, strstr(outcome->err, text), "\"%s\" on standard error", text);
}

/* Counts the lines that start with `prefix`, and points `rest` after the last such start. */
static int find_lines(const char *text, const char *prefix, const char **rest) {
    int count = 0;
    for (const char *at = text; *at && (at = strstr(at, prefix)); at++) {
        if (at == text || at[-1] == '\n') {
            *rest = at + strlen(prefix);
            count++;
        }
    }
    return count;
}

int count_lines_starting(const char *text, const char *prefix) {
    const char *rest = "";
    return find_lines(text, prefix, &rest);
}

void assert_refused(const struct outcome *outcome, const char *prefix, const char *const *words) {
    check_outcome(outcome, outcome->status != 0 && ranks_with_status(outcome, 0) == 0,
                  "a failure on every rank");
    const char *message = "";
    check_outcome(outcome, find_lines(outcome->err, prefix, &message) == 1,
                  "one message that starts with \"%s\"", prefix);
    for (; words && *words; words++)
        check_outcome(outcome, strstr(message, *words), "\"%s\" in the message", *words);
}

const char *printed_value(const struct outcome *outcome, const char *prefix) {
    const char *rest = "";
    check_outcome(outcome, find_lines(outcome->out, prefix, &rest) > 0,
                  "a line that starts with \"%s\"", prefix);
    return text_of("%.*s", (int)strcspn(rest, "\n"), rest);
}
