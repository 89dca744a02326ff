#include "power/sysfs.h"

#include "runtime/controller.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_FILE = 8192, LONGEST_NUMBER = 24 };

struct sysfs_path sysfs_path(const char *folder, const char *name) {
    struct sysfs_path path;
    if ((size_t)snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= sizeof path.text)
        *path.text = 0;
    return path;
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(((const struct sysfs_path *)a)->text, ((const struct sysfs_path *)b)->text);
}

struct sysfs_path *sysfs_list(const char *folder, const char *pattern, size_t *count) {
    struct sysfs_path *paths = nullptr;
    *count = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        return nullptr;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch(pattern, entry->d_name, 0))
            continue;
        paths = must(reallocarray(paths, *count + 1, sizeof *paths));
        paths[(*count)++] = sysfs_path(folder, entry->d_name);
    }
    closedir(listing);
    if (paths)
        qsort(paths, *count, sizeof *paths, compare_paths);
    return paths;
}

static void close_keeping_errno(int file) {
    const int error = errno;
    close(file);
    errno = error;
}

bool sysfs_read_text(const char *path, char *text, size_t room) {
    *text = 0;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const ssize_t length = read(file, text, room - 1);
    close_keeping_errno(file);
    if (length < 0)
        return false;
    text[length] = 0;
    text[strcspn(text, "\n")] = 0;
    return true;
}

size_t sysfs_read_list(const char *path, uint64_t *numbers, size_t room) {
    char text[LONGEST_FILE];
    if (!sysfs_read_text(path, text, sizeof text))
        return 0;
    size_t count = 0;
    for (char *at = text; count < room && isdigit((unsigned char)*at); at += strspn(at, " "))
        numbers[count++] = strtoull(at, &at, 10);
    errno = ENODATA;
    return count;
}

bool sysfs_read(const char *path, uint64_t *number) {
    return sysfs_read_list(path, number, 1);
}

bool sysfs_write(const char *path, uint64_t number) {
    char text[LONGEST_NUMBER];
    char *const end = text + sizeof text;
    char *first = end;
    *--first = '\n';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    const int file = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool written = write(file, first, (size_t)(end - first)) == end - first;
    close_keeping_errno(file);
    return written;
}

bool sysfs_is_writable(const char *path) {
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    return file >= 0 && !close(file);
}
