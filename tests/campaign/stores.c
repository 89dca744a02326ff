#include "stores.h"

#include "ft/part.h"
#include "support.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define FILLER "/dev/shm/filler"

enum { LARGEST_FILLED = 64 << 20 };

/* Each host's shared memory is seen through its processes. */
static void each_copy(const char *role, size_t part, int (*act)(const char *path)) {
    glob_t found = {};
    glob(text_of("/proc/[0-9]*/root/dev/shm/tern-user-*/.[!.]*/store/g*-%s-%zu-?", role, part), 0,
         nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        act(found.gl_pathv[i]);
    globfree(&found);
}

/* Only a finished copy: an unfinished one would get a checksum that suits the damage. */
static int corrupt(const char *path) {
    const int file = open(path, O_RDWR | O_CLOEXEC);
    struct part_header header;
    if (pread(file, &header, sizeof header, 0) == sizeof header && header.header_checksum)
        assert_int_equal(pwrite(file, "DAMAGED!", 8, (off_t)(sizeof header + header.size / 2)), 8);
    return close(file);
}

void stores_corrupt_own(size_t part) {
    each_copy("own", part, corrupt);
}

void stores_remove(size_t part) {
    each_copy("*", part, unlink);
}

void stores_fill(void) {
    static const char page[4096];
    struct statvfs memory;
    assert_int_equal(statvfs("/dev/shm", &memory), 0);
    assert_in_range(memory.f_blocks * memory.f_frsize, 1, LARGEST_FILLED);
    const int file = open(FILLER, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    while (write(file, page, sizeof page) > 0)
        continue;
    close(file);
}

void stores_free(void) {
    unlink(FILLER);
}

static ino_t mounts_of(const char *process) {
    struct stat status;
    return stat(text_of("%s/ns/mnt", process), &status) ? 0 : status.st_ino;
}

static size_t signal_host(ino_t mounts, int number) {
    glob_t found = {};
    size_t count = 0;
    glob("/proc/[0-9]*", 0, nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (mounts_of(found.gl_pathv[i]) == mounts)
            count +=
                !kill((pid_t)strtol(found.gl_pathv[i] + strlen("/proc/"), nullptr, 10), number);
    globfree(&found);
    return count;
}

void host_destroy(const char *address) {
    const char *first = read_text(text_of("%s/%s", getenv("TMPDIR"), address));
    const ino_t mounts = mounts_of(text_of("/proc/%ld", strtol(first, nullptr, 10)));
    assert_true(mounts && mounts != mounts_of("/proc/self"));
    /* None may live to see another die. */
    signal_host(mounts, SIGSTOP);
    while (signal_host(mounts, SIGKILL))
        usleep(1000);
}

const char *stores_leftover(void) {
    glob_t found = {};
    glob("/proc/[0-9]*/root/dev/shm/*", 0, nullptr, &found);
    const char *path = found.gl_pathc ? text_of("%s", found.gl_pathv[0]) : nullptr;
    globfree(&found);
    return path;
}
