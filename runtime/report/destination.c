#include "runtime/report/destination.h"

#include "runtime/link/text.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *destination_resolve(const char *path) {
    if (!*path)
        return nullptr;
    char *resolved = realpath(path, nullptr);
    if (resolved)
        return resolved;
    char *copy = formatted("%s", path);
    char *folder = *base_name(path) ? realpath(dirname(copy), nullptr) : nullptr;
    resolved = folder ? formatted("%s/%s", strcmp(folder, "/") != 0 ? folder : "", base_name(path))
                      : absolute_path(path);
    free(folder);
    free(copy);
    return resolved;
}

const char *destination_problem(const char *path) {
    struct stat status;
    if (stat(path, &status))
        return errno == ENOENT ? nullptr : strerror(errno);
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file";
    return access(path, W_OK) ? strerror(errno) : nullptr;
}

/* One name for every draft, so that killed jobs leave at most one behind. */
int destination_replace(const char *path, const json_t *json) {
    char *draft = formatted("%s.part", path);
    (void)unlink(draft);
    errno = 0;
    FILE *file = fopen(draft, "wxe");
    bool written = file && !json_dumpf(json, file, JSON_COMPACT | JSON_REAL_PRECISION(10)) &&
                   fputc('\n', file) != EOF;
    written = file && !fclose(file) && written && !rename(draft, path);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Errno): Jansson may fail with or without setting it */
    const int error = written ? 0 : errno ? errno : EIO;
    if (error)
        (void)unlink(draft);
    free(draft);
    return error;
}
