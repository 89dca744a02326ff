#include "runtime/link/home.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARED_MEMORY "/dev/shm"

enum { FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

bool is_plain_name(const char *name, size_t longest) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(at == name ? "_" : "._-", *at))
            return false;
    return *name && strlen(name) <= longest;
}

bool check_job_name(const char *name, struct problem *problem) {
    return is_plain_name(name, LONGEST_JOB_NAME) ||
           problem_set(problem,
                       "'%.80s' is no job name: use up to %d letters, digits, '.', '_' and '-', "
                       "with neither '.' nor '-' first",
                       name, LONGEST_JOB_NAME);
}

char *home_path(const char *name) {
    return formatted(SHARED_MEMORY "/tern-user-%lu%s%s", (unsigned long)geteuid(), *name ? "/" : "",
                     name);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

void remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Claims and sweeps take turns under this lock. The last to leave removes the home, so one who
 * waited for the lock may have to begin again. */
static int lock_home(const char *path, bool make) {
    for (;;) {
        if (make && mkdir(path, 0700) && errno != EEXIST)
            return -1;
        const int home = open(path, FOLDER);
        if (home < 0 && make && errno == ENOENT)
            continue;
        if (home < 0)
            return -1;
        struct stat about;
        const bool locked = !fstat(home, &about) && about.st_uid == geteuid() &&
                            !(about.st_mode & 077) && !flock(home, LOCK_EX) && !fstat(home, &about);
        if (locked && about.st_nlink)
            return home;
        close(home);
        errno = EPERM;
        if (!locked)
            return -1;
    }
}

static void remove_folder(const char *name) {
    char *path = home_path(name), *link = formatted("%s/" STORE_LINK, path);
    char store[PATH_MAX] = "";
    if (readlink(link, store, sizeof store - 1) > 0 && starts_with(base_name(store), STORE_PREFIX))
        remove_tree(store);
    remove_tree(path);
    free(link);
    free(path);
}

static void remove_unlocked(const char *path) {
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
            continue;
        const int folder = openat(dirfd(listing), entry->d_name, FOLDER);
        if (folder < 0)
            continue;
        if (!flock(folder, LOCK_EX | LOCK_NB))
            remove_folder(entry->d_name);
        close(folder);
    }
    closedir(listing);
}

static int lock_folder(int home, const char *name, bool alone) {
    if (mkdirat(home, name, 0700) && errno != EEXIST)
        return -1;
    const int folder = openat(home, name, FOLDER);
    if (folder < 0 || !flock(folder, (alone ? LOCK_EX : LOCK_SH) | LOCK_NB))
        return folder;
    close(folder);
    errno = EWOULDBLOCK;
    return -1;
}

int home_claim(const char *name, bool alone, struct problem *problem) {
    char *path = home_path("");
    const int home = lock_home(path, true);
    if (home >= 0)
        remove_unlocked(path);
    const int folder = home < 0 ? -1 : lock_folder(home, name, alone);
    const int error = errno;
    if (folder < 0)
        problem_set(problem, "cannot use %s, which must be a folder that only you can enter: %s",
                    path, strerror(error));
    if (home >= 0)
        close(home);
    free(path);
    errno = error;
    return folder;
}

static void sweep(const char *also) {
    char *path = home_path("");
    const int home = lock_home(path, false);
    if (home >= 0) {
        if (also)
            remove_folder(also);
        remove_unlocked(path);
        rmdir(path);
        close(home);
    }
    free(path);
}

void home_release(const char *name, int lock) {
    sweep(name);
    close(lock);
}

void home_sweep(void) {
    sweep(nullptr);
}

/* Returns whether it has to be looked at again. A write lease is granted only on a file that nobody
 * else has open or mapped. An empty new file may be one whose maker is still inside open. */
static bool sweep_segment(int folder, const char *name, time_t since) {
    const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    struct stat about;
    const bool ours = !fstat(file, &about) && about.st_uid == geteuid() && about.st_mtime >= since;
    const bool unsure = ours && !about.st_size && about.st_mtime >= time(nullptr) - 1;
    if (ours && !unsure && !fcntl(file, F_SETLEASE, F_WRLCK))
        unlinkat(folder, name, 0);
    close(file);
    return unsure;
}

bool home_sweep_segments(time_t since) {
    /* MPICH 5 keeps the names of its segments until MPI_Finalize, and the rest only at start-up. */
    static const char segments[] =
        "@(tern-+([0-9])-+([0-9a-f])|mpich_@(shar_tmp|shm_|vci_)*|ucx_shm_posix_*)";
    DIR *listing = opendir(SHARED_MEMORY);
    bool unsure = false;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (!fnmatch(segments, entry->d_name, FNM_EXTMATCH))
            unsure |= sweep_segment(dirfd(listing), entry->d_name, since);
    if (listing)
        closedir(listing);
    return !unsure;
}
