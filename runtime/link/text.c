#include "runtime/link/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *must(void *memory) {
    if (memory)
        return memory;
    fputs("tern: out of memory\n", stderr);
    _exit(EXIT_FAILURE);
}

char *formatted_list(const char *format, va_list list) {
    char *text = nullptr;
    return must(vasprintf(&text, format, list) < 0 ? nullptr : text);
}

char *formatted(const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *text = formatted_list(format, list);
    va_end(list);
    return text;
}

bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *absolute_path(const char *path) {
    char *here = *path && *path != '/' ? get_current_dir_name() : nullptr;
    char *absolute = here ? formatted("%s/%s", here, path) : formatted("%s", path);
    free(here);
    return absolute;
}

char *trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = 0;
    return text;
}

bool read_whole(const char *what, char *text, long long least, long long most, long long *number,
                struct problem *problem) {
    char *end;
    text = trim(text);
    errno = 0;
    *number = strtoll(text, &end, 10);
    return (*text && !*end && !errno && *number >= least && *number <= most) ||
           problem_set(problem, "%s takes a whole number from %lld to %lld, not '%.80s'", what,
                       least, most, text);
}

void put_quoted(FILE *to, const char *word) {
    fputc('\'', to);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", to);
        else
            fputc(*word, to);
    }
    fputc('\'', to);
}

void words_add(struct words *words, const char *format, ...) {
    words->at = must(reallocarray(words->at, words->count + 2, sizeof *words->at));
    va_list list;
    va_start(list, format);
    words->at[words->count++] = formatted_list(format, list);
    va_end(list);
    words->at[words->count] = nullptr;
}

void words_free(struct words *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->at[i]);
    free(words->at);
    *words = (struct words){};
}

bool problem_set(struct problem *problem, const char *format, ...) {
    va_list list;
    va_start(list, format);
    vsnprintf(problem->text, sizeof problem->text, format, list);
    va_end(list);
    return false;
}
