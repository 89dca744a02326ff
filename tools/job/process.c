#include "tools/job/process.h"

#include "runtime/link/loop.h"
#include "runtime/link/text.h"
#include "tools/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

enum { EXIT_CANNOT_RUN = 127 };
/* Room for Slurm's list of as many nodes as a job can have, with the longest names. */
enum { MOST_CAPTURED = 1 << 20 };

pid_t process_fork(const int descriptors[CHILD_DESCRIPTORS]) {
    const pid_t child = fork();
    if (child)
        return child;
    setsid();
    const int null = open("/dev/null", O_RDWR);
    int copies[CHILD_DESCRIPTORS];
    for (int i = 0; i < CHILD_DESCRIPTORS; i++)
        copies[i] = fcntl(descriptors[i] < 0 ? null : descriptors[i], F_DUPFD, CHILD_DESCRIPTORS);
    for (int i = 0; i < CHILD_DESCRIPTORS; i++)
        dup2(copies[i], i);
    closefrom(CHILD_DESCRIPTORS - (descriptors[CHILD_DESCRIPTORS - 1] < 0));
    return 0;
}

void process_follow(pid_t parent, int signal_number) {
    prctl(PR_SET_PDEATHSIG, signal_number);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
}

void process_exec(char *const *words, char *const *settings) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    signal(SIGPIPE, SIG_DFL);
    for (; settings && *settings; settings++)
        putenv(*settings);
    execvp(words[0], words);
    _exit(command_fail(EXIT_CANNOT_RUN, "cannot run %s: %s", words[0], strerror(errno)));
}

/* Returns whether the input ended in time, and within the room. */
static bool read_all(int input, char *text, size_t room, double seconds) {
    const double deadline = real_seconds() + seconds;
    for (size_t length = 0; length < room;) {
        const double left = deadline - real_seconds();
        if (left < 0 ||
            !poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, (int)(left * 1e3)))
            return false;
        const ssize_t got = read(input, text + length, room - length);
        if (got <= 0)
            return true;
        length += (size_t)got;
    }
    return false;
}

char *process_capture(char *const *words, char *const *settings, double seconds, int *status) {
    char *text = must(calloc(MOST_CAPTURED + 1, 1));
    int ends[2];
    *status = EXIT_CANNOT_RUN;
    if (pipe2(ends, O_CLOEXEC))
        return text;
    const pid_t parent = getpid();
    const pid_t child = process_fork((int[]){NO_DESCRIPTOR, ends[1], STDERR_FILENO, NO_DESCRIPTOR});
    if (!child) {
        process_follow(parent, SIGKILL);
        process_exec(words, settings);
    }
    close(ends[1]);
    if (child > 0) {
        if (!read_all(ends[0], text, MOST_CAPTURED, seconds))
            kill(-child, SIGKILL);
        waitpid(child, status, 0);
        *status = process_status(*status);
    }
    close(ends[0]);
    return text;
}

int process_status(int waited) {
    return WIFEXITED(waited) ? WEXITSTATUS(waited) : EXIT_SIGNALLED + WTERMSIG(waited);
}

/* Takes the path over. Links stay as they are, because launchers go by the name they are run as. */
static char *if_executable(char *path) {
    struct stat about;
    const bool good = !stat(path, &about) && S_ISREG(about.st_mode) && !access(path, X_OK);
    char *found = good ? absolute_path(path) : nullptr;
    free(path);
    return found;
}

char *process_find(const char *name) {
    if (strchr(name, '/'))
        return if_executable(formatted("%s", name));
    char *found = nullptr;
    for (const char *path = getenv("PATH"); path && *path && !found;) {
        const int length = (int)strcspn(path, ":");
        found = if_executable(formatted("%.*s%s%s", length, path, length ? "/" : "", name));
        path += length + (path[length] == ':');
    }
    return found;
}

struct process_facts process_facts(pid_t pid) {
    char text[128] = "";
    char *path = formatted("/proc/%d/stat", pid);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (file < 0)
        return (struct process_facts){};
    const char *name_end = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : nullptr;
    close(file);
    if (!name_end || strlen(name_end) < strlen(") S 1"))
        return (struct process_facts){};
    return (struct process_facts){name_end[2] == 'T', (pid_t)strtol(name_end + 3, nullptr, 10)};
}

bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

uint64_t file_hash(int file) {
    struct stat about;
    const size_t size = fstat(file, &about) ? 0 : (size_t)about.st_size;
    void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return 0;
    const uint64_t hash = XXH3_64bits(bytes, size);
    munmap(bytes, size);
    return hash;
}

void raise_descriptor_limit(void) {
    enum { ENOUGH = 16384 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= ENOUGH)
        return;
    limit.rlim_cur = limit.rlim_max < ENOUGH ? limit.rlim_max : ENOUGH;
    setrlimit(RLIMIT_NOFILE, &limit);
}
