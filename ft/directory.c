#include "ft/directory.h"

#include "ft/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A rank that has just been killed holds its lock until its memory is freed. */
enum { LOCK_TRIES = 20, LOCK_PAUSE_MICROSECONDS = 50000 };

static int lock = -1;
static bool locked;

static void note_found(const char *, void *found) {
    *(bool *)found = true;
}

bool directories_try_lock(void) {
    locked = locked || lock < 0 || !flock(lock, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
    return locked;
}

static bool is_taken(void) {
    for (int tries = LOCK_TRIES; tries && !directories_try_lock(); tries--)
        usleep(LOCK_PAUSE_MICROSECONDS);
    return !locked;
}

static bool resolve(const char *given, char *absolute, int needs) {
    struct stat status;
    if (!realpath(given, absolute) || stat(absolute, &status))
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode) && !access(absolute, needs);
}

void directories_open(struct directories *directories, const struct options *options, bool first,
                      struct text *problem) {
    const char *save = options->checkpoint_dir;
    if (*options->restart && !resolve(options->restart, directories->restart, R_OK | X_OK)) {
        if (first) {
            text_add(problem, "--tern-restart can't read %s: %s", options->restart,
                     strerror(errno));
            return;
        }
        /* The job may have later checkpoints. If not, the name makes it fail, not start anew. */
        char *lost = absolute_path(options->restart);
        (void)snprintf(directories->restart, sizeof directories->restart, "%s", lost);
        free(lost);
    }
    if (!*save)
        return;
    if ((mkdir(save, 0700) && errno != EEXIST) ||
        !resolve(save, directories->save, R_OK | W_OK | X_OK)) {
        text_add(problem, "--tern-checkpoint-dir can't write to %s: %s", save, strerror(errno));
        return;
    }
    bool used = false;
    (void)disk_list(directories->save, note_found, &used);
    lock = open(directories->save, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (first && is_taken())
        text_add(problem,
                 "another running job keeps its checkpoints in %s; choose another directory", save);
    else if (first && used && strcmp(directories->save, directories->restart) != 0)
        text_add(problem,
                 "%s holds another run's checkpoints; go on from them with --tern-restart=%s, or "
                 "remove them, or choose another directory",
                 save, save);
}

void directories_close(void) {
    if (lock >= 0)
        close(lock);
    lock = -1;
    locked = false;
}
