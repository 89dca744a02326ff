/* Strings and lists of them. Running out of memory ends the process. */
#ifndef RUNTIME_LINK_TEXT_H
#define RUNTIME_LINK_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#define PRINTF_AT(n) __attribute__((format(printf, n, (n) + 1)))

__attribute__((returns_nonnull)) void *must(void *memory);
__attribute__((returns_nonnull)) PRINTF_AT(1) char *formatted(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *formatted_list(const char *format,
                                                                            va_list list);

bool starts_with(const char *text, const char *prefix);
const char *base_name(const char *path);

/* An empty path stays empty. */
char *absolute_path(const char *path);

/* Cuts white space from both ends, in place. */
char *trim(char *text);

/* Writes a word so that a shell takes it as text. */
void put_quoted(FILE *to, const char *word);

/* Ends with nullptr, as exec wants it. */
struct words {
    char **at;
    size_t count;
};

PRINTF_AT(2) void words_add(struct words *words, const char *format, ...);
void words_free(struct words *words);

/* Why something failed. */
struct problem {
    char text[1024];
};

/* Returns false. */
PRINTF_AT(2) bool problem_set(struct problem *problem, const char *format, ...);

/* `what` names the option. */
bool read_whole(const char *what, char *text, long long least, long long most, long long *number,
                struct problem *problem);

#endif
