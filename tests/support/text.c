/* Strings and files that last as long as the test program. */
#include "internal.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void release(int, void *memory) {
    free(memory);
}

void *keep(void *memory) {
    if (!memory || on_exit(release, memory) != 0)
        abort();
    return memory;
}

const char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = nullptr;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return keep(length < 0 ? nullptr : text);
}

const char *read_text(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        fail_msg("can't read %s", path);
    char *text = nullptr;
    size_t capacity = 0;
    const bool empty = getdelim(&text, &capacity, '\0', file) < 0;
    fclose(file);
    keep(text);
    return empty ? "" : text;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

static void remove_folder(int, void *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder_in(const char *parent) {
    char *path = keep(strdup(text_of("%s/tern-test-XXXXXX", parent)));
    assert_non_null(mkdtemp(path));
    assert_int_equal(on_exit(remove_folder, path), 0);
    return path;
}

/* Not under TMPDIR: MPI puts sockets here, and their paths must be short. */
const char *scratch_folder(void) {
    return scratch_folder_in("/tmp");
}

const char *scratch_file(const char *name, const char *text) {
    const char *path = text_of("%s/%s", scratch_folder(), name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return path;
}
