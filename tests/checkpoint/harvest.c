#include "harvest.h"

#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int enter_new_folder(void **) {
    return chdir(scratch_folder());
}

static void forget_paths(int, void *found) {
    globfree(found);
    free(found);
}

struct paths paths_matching(const char *pattern) {
    glob_t *found = calloc(1, sizeof *found);
    if (!found || on_exit(forget_paths, found))
        abort();
    glob(pattern, 0, nullptr, found);
    return (struct paths){(const char *const *)found->gl_pathv, found->gl_pathc};
}

/* Links the parts into a folder that gets its name only once they are all there. */
static void keep_checkpoint(const char *checkpoint, int parts) {
    char kept[PATH_MAX], from[PATH_MAX], to[PATH_MAX];
    snprintf(kept, sizeof kept, "kept-%s", strchr(checkpoint, '-') + 1);
    if (!access(kept, F_OK))
        return;
    mkdir("draft", 0700);
    for (int part = 0; part < parts; part++) {
        snprintf(from, sizeof from, "%s/part-%d", checkpoint, part);
        snprintf(to, sizeof to, "draft/part-%d", part);
        unlink(to);
        if (link(from, to))
            return;
    }
    rename("draft", kept);
}

static void keep_checkpoints(int parts) {
    glob_t found = {};
    glob("live/checkpoint-*", 0, nullptr, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        keep_checkpoint(found.gl_pathv[i], parts);
    globfree(&found);
}

/* Looks once more after SIGTERM, for those that the job took last. */
[[noreturn]] static void keep_until_told(const char *folder, int parts, const sigset_t *told) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || chdir(folder))
        _exit(1);
    for (bool last = false; !last; keep_checkpoints(parts))
        last = sigtimedwait(told, nullptr, &(struct timespec){.tv_nsec = 1000000}) > 0;
    _exit(0);
}

struct harvest harvest(const char *program, const char *const *args, int ranks,
                       const char *setting) {
    /* The zoo is small and brief, and could end before a busy disk had synced one checkpoint. */
    const char *folder =
        strcmp(program, "checkpoint-zoo") ? scratch_folder() : scratch_folder_in("/dev/shm");
    sigset_t told, before;
    sigemptyset(&told);
    sigaddset(&told, SIGTERM);
    sigprocmask(SIG_BLOCK, &told, &before);
    const pid_t keeper = fork();
    if (keeper == 0)
        keep_until_told(folder, ranks, &told);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    assert_true(keeper > 0);
    const struct outcome *outcome = RUN(.program = program, .args = args, .ranks = ranks,
                                        .env = LIST(text_of("TERN_CHECKPOINT_DIR=%s/live", folder),
                                                    "TERN_CHECKPOINT=0.001", setting));
    kill(keeper, SIGTERM);
    waitpid(keeper, nullptr, 0);
    assert_succeeded(outcome);
    const struct paths kept = paths_matching(text_of("%s/kept-*", folder));
    check_outcome(outcome, kept.count > 0, "at least one checkpoint");
    return (struct harvest){outcome, kept};
}

const struct outcome *restart(const char *program, const char *from, int ranks,
                              const char *setting) {
    return RUN(.program = program, .args = LIST(text_of("--tern-restart=%s", from)), .ranks = ranks,
               .env = LIST(setting));
}

void assert_resumed_to(const struct outcome *outcome, const char *checksum) {
    assert_succeeded(outcome);
    assert_outcome(outcome, !strstr(outcome->out, "started"));
    check_outcome(outcome, !strcmp(printed_value(outcome, "checksum: "), checksum), "checksum: %s",
                  checksum);
}
