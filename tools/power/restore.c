/* `tern power --restore`. Root acts for each user as that user, so a journal can ask for nothing
 * that its owner couldn't do. */
#include "power/journal.h"
#include "runtime/link/text.h"
#include "tools/command.h"
#include "tools/power/power.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child's exit status. */
enum outcome { FOUND_NOTHING, FAILED, FOUND_SOME };

static enum outcome restore_own(void) {
    const struct restored count = journal_restore_dead(stdout);
    if (count.in_use)
        printf("left %d settings that running jobs hold\n", count.in_use);
    fflush(stdout);
    return count.failed ? FAILED : count.restored || count.in_use ? FOUND_SOME : FOUND_NOTHING;
}

static enum outcome restore_as(const struct stat *journal) {
    const pid_t child = fork();
    if (!child) {
        const struct passwd *user = getpwuid(journal->st_uid);
        const gid_t group = user ? user->pw_gid : journal->st_gid;
        if ((user ? initgroups(user->pw_name, group) : setgroups(0, nullptr)) || setgid(group) ||
            setuid(journal->st_uid))
            _exit(command_fail(FAILED, "cannot act for user %lu: %s",
                               (unsigned long)journal->st_uid, strerror(errno)));
        _exit((int)restore_own());
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
        return FAILED;
    return (enum outcome)WEXITSTATUS(status);
}

int power_restore(void) {
    unsigned outcomes = restore_own();
    DIR *listing = geteuid() ? nullptr : opendir(journal_place());
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat about;
        if (starts_with(entry->d_name, JOURNAL_PREFIX) &&
            !fstatat(dirfd(listing), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) &&
            S_ISDIR(about.st_mode) && about.st_uid)
            outcomes |= restore_as(&about);
    }
    if (listing)
        closedir(listing);
    if (outcomes == FOUND_NOTHING)
        puts("nothing to restore");
    return outcomes & FAILED ? command_fail(EXIT_FAILURE, "some settings could not be restored")
                             : EXIT_SUCCESS;
}
