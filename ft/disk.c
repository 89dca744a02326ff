#include "ft/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char COMMITTED[] = "checkpoint-";
static const char STAGED[] = ".staged-";

struct path {
    char chars[PATH_MAX];
};

/* A path that is too long comes out empty, which the system refuses. */
static struct path path_in(const char *directory, const char *name) {
    struct path path;
    if ((size_t)snprintf(path.chars, sizeof path.chars, "%s/%s", directory, name) >=
        sizeof path.chars)
        path.chars[0] = 0;
    return path;
}

static struct path folder_of(const char *directory, const char *prefix,
                             struct checkpoint_name checkpoint) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s%08" PRIu64 "-%016" PRIx64, prefix, checkpoint.number,
                   checkpoint.id);
    return path_in(directory, name);
}

static struct path staged_part(const char *directory, struct checkpoint_name checkpoint,
                               uint64_t part) {
    char name[32];
    (void)snprintf(name, sizeof name, "part-%" PRIu64, part);
    const struct path folder = folder_of(directory, STAGED, checkpoint);
    return path_in(folder.chars, name);
}

static int sync_and_close(int file) {
    if (file < 0)
        return errno;
    const int error = fsync(file) ? errno : 0;
    return close(file) && !error ? errno : error;
}

/* A part gets its name only once it is whole, so one that has its name can be trusted. */
int disk_stage(const char *directory, const struct part_header *part) {
    const struct path folder = folder_of(directory, STAGED, part->checkpoint);
    const struct path final = staged_part(directory, part->checkpoint, part->part);
    struct path draft = path_in(folder.chars, ".draft-XXXXXX");
    if (mkdir(folder.chars, 0700) && errno != EEXIST)
        return errno;
    const int file = mkostemp(draft.chars, O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = part_put(file, 0, part, sizeof *part + part->size);
    const int sync_error = sync_and_close(file);
    error = error ? error : sync_error;
    if (!error && rename(draft.chars, final.chars))
        error = errno;
    if (error)
        unlink(draft.chars);
    return error;
}

struct staging {
    const char *directory;
    struct checkpoint_name checkpoint;
    bool buddies;
    int error;
};

static void stage_copy(const char *path, const struct part_header *header, const char *problem,
                       void *argument) {
    struct staging *staging = argument;
    if (problem || staging->error || header->checkpoint.id != staging->checkpoint.id ||
        (!staging->buddies && !part_is_own(path)))
        return;
    const struct path final = staged_part(staging->directory, header->checkpoint, header->part);
    struct part part;
    if (!access(final.chars, F_OK) || part_open(&part, path))
        return;
    staging->error = disk_stage(staging->directory, part.header);
    part_close(&part);
}

int disk_stage_store(const char *directory, const char *store, struct checkpoint_name checkpoint,
                     bool buddies) {
    struct staging staging = {directory, checkpoint, buddies, 0};
    const struct path committed = folder_of(directory, COMMITTED, checkpoint);
    if (!access(committed.chars, F_OK))
        return 0;
    const int error = part_scan(store, stage_copy, &staging);
    return error ? error : staging.error;
}

static void remove_folder(const char *folder) {
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
}

void disk_abandon(const char *directory, struct checkpoint_name checkpoint) {
    const struct path folder = folder_of(directory, STAGED, checkpoint);
    remove_folder(folder.chars);
}

/* The number in a folder's name, or 0 if it is not one of Tern's with this prefix. */
static uint64_t number_in(const char *name, const char *prefix) {
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return 0;
    char *end;
    const uint64_t number = strtoull(name + strlen(prefix), &end, 10);
    return *end == '-' && strspn(end + 1, "0123456789abcdef") == 16 && !end[17] ? number : 0;
}

static void prune(const char *directory, uint64_t newest) {
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    uint64_t previous = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const uint64_t number = number_in(entry->d_name, COMMITTED);
        previous = number < newest && number > previous ? number : previous;
    }
    rewinddir(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const uint64_t committed = number_in(entry->d_name, COMMITTED);
        const uint64_t staged = number_in(entry->d_name, STAGED);
        const struct path folder = path_in(directory, entry->d_name);
        if ((committed && committed < previous) || (staged && staged <= newest))
            remove_folder(folder.chars);
    }
    closedir(listing);
}

static int sync_folder(const char *folder) {
    return sync_and_close(open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

int disk_commit(const char *directory, struct checkpoint_name checkpoint, uint64_t parts) {
    const struct path staged = folder_of(directory, STAGED, checkpoint);
    const struct path committed = folder_of(directory, COMMITTED, checkpoint);
    if (access(committed.chars, F_OK)) {
        for (uint64_t part = 0; part < parts; part++) {
            const struct path path = staged_part(directory, checkpoint, part);
            if (access(path.chars, F_OK))
                return errno;
        }
        const int error = sync_folder(staged.chars);
        if (error || rename(staged.chars, committed.chars))
            return error ? error : errno;
    }
    const int error = sync_folder(directory);
    if (!error)
        prune(directory, checkpoint.number);
    return error;
}

static int list(const char *directory, const char *prefix,
                void (*found)(const char *path, void *argument), void *argument) {
    DIR *listing = opendir(directory);
    if (!listing)
        return errno;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const struct path folder = path_in(directory, entry->d_name);
        if (number_in(entry->d_name, prefix))
            found(folder.chars, argument);
    }
    closedir(listing);
    return 0;
}

int disk_list(const char *directory, void (*found)(const char *path, void *argument),
              void *argument) {
    return list(directory, COMMITTED, found, argument);
}

static void remove_found(const char *path, void *) {
    remove_folder(path);
}

void disk_abandon_all(const char *directory) {
    (void)list(directory, STAGED, remove_found, nullptr);
}
