#include "internal.h"
#include "status.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 128, DEFAULT_SECONDS = 60, GRACE_SECONDS = 3, POLLS_A_SECOND = 500 };

struct command {
    const char *words[MAX_WORDS + 1];
    size_t count;
};

static void append(struct command *command, const char *const *words) {
    for (; words && *words; words++) {
        assert_true(command->count < MAX_WORDS);
        command->words[command->count++] = *words;
    }
}

static const char *describe(const struct launch *launch, const struct command *command) {
    const char *text = "env";
    for (const char *const *setting = launch->env; setting && *setting; setting++)
        text = text_of("%s %s", text, *setting);
    for (size_t i = 0; i < command->count; i++)
        text = text_of("%s %s", text, command->words[i]);
    return text;
}

/* In namespaces of its own, whose processes all end with the first. */
static void isolate(struct command *command) {
    append(command, LIST("unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child",
                         geteuid() == 0 ? nullptr : "--map-root-user"));
    append(command, LIST(SOURCE_DIR "/tests/support/isolate"));
}

static struct command command_for(const struct launch *launch, const char *statuses) {
    struct command command = {};
    const char *ranks = text_of("%d", launch->ranks);
    if (launch->three_hosts || launch->shm_size) {
        isolate(&command);
        append(&command,
               launch->three_hosts ? LIST("hosts", ranks) : LIST("shm", launch->shm_size));
    }
    if (launch->ranks > 0) {
        append(&command, LIST(launch->launcher ? launch->launcher : MPIEXEC, "-n", ranks));
        append(&command, LIST((BIN_DIR "/watch-rank"), statuses, ranks));
    }
    const bool is_path = strchr(launch->program, '/');
    append(&command, LIST(is_path ? launch->program : text_of(BIN_DIR "/%s", launch->program)));
    append(&command, launch->args);
    return command;
}

static void redirect(int descriptor, const char *path, int flags) {
    if (dup2(open(path, flags | O_CLOEXEC), descriptor) < 0)
        _exit(127);
}

/* Leaves the child unreaped, so that its id still names its process group and no other. */
static bool ends_within(pid_t child, int seconds) {
    for (int polls = 0; polls < seconds * POLLS_A_SECOND; polls++) {
        siginfo_t info = {};
        if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid)
            return true;
        usleep(1000000 / POLLS_A_SECOND);
    }
    return false;
}

/* Returns whether the command ended before its deadline. */
static bool execute(const struct launch *launch, const struct command *command,
                    struct outcome *outcome) {
    const char *out = scratch_file("out", ""), *err = scratch_file("err", "");
    const char *folder = scratch_folder();
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* unshare would ignore SIGTERM */
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
        redirect(STDOUT_FILENO, out, O_WRONLY | O_APPEND);
        redirect(STDERR_FILENO, err, O_WRONLY | O_APPEND);
        set_environment(launch, folder);
        /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): there is always a program */
        execvp(command->words[0], (char *const *)command->words);
        perror(command->words[0]);
        _exit(127);
    }
    const bool ended = ends_within(child, launch->seconds ? launch->seconds : DEFAULT_SECONDS);
    if (!ended) {
        kill(-child, SIGTERM); /* first, so that the launcher can clean up */
        ends_within(child, GRACE_SECONDS);
    }
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    *outcome = (struct outcome){.command = describe(launch, command),
                                .out = read_text(out),
                                .err = read_text(err),
                                .status = shell_status(status)};
    return ended;
}

static void skip_without_namespaces(void) {
    struct command command = {};
    isolate(&command);
    append(&command, LIST("probe"));
    struct outcome probe;
    if (!execute(&(const struct launch){}, &command, &probe) || probe.status != 0) {
        print_message("Skipped, because namespaces can't be made here: %s", probe.err);
        skip();
    }
}

static void read_statuses(struct outcome *outcome, const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (int i = 0; i < outcome->ranks; i++) {
        const int status = fgetc(file);
        outcome->rank_status[i] = status == EOF ? ENDED_BY_LAUNCHER : status;
    }
    fclose(file);
}

const struct outcome *run(const struct launch *launch) {
    assert_in_range(launch->ranks, launch->three_hosts ? 3 : 0, MAX_RANKS);
    if (launch->three_hosts || launch->shm_size)
        skip_without_namespaces();
    const char *statuses = scratch_file("statuses", "");
    const struct command command = command_for(launch, statuses);
    struct outcome *outcome = keep(malloc(sizeof *outcome));
    const bool ended = execute(launch, &command, outcome);
    outcome->ranks = launch->ranks ? launch->ranks : 1;
    if (launch->ranks)
        read_statuses(outcome, statuses);
    else
        outcome->rank_status[0] = outcome->status;
    check_outcome(outcome, ended, "an end before the deadline");
    /* A test that expects a failure must not take a sanitizer's for it. */
    check_outcome(outcome,
                  !strstr(outcome->err, "Sanitizer") && !strstr(outcome->err, ": runtime error: "),
                  "no report from a sanitizer");
    return outcome;
}
