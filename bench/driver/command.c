#include "command.h"

#include "work.h"

#include <argz.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_STARTED = 127 };

static void need(bool memory) {
    if (!memory) {
        errx(EXIT_FAILURE, "out of memory");
    }
}

void add_word(struct command *command, const char *format, ...) {
    char *word = nullptr;
    va_list arguments;
    va_start(arguments, format);
    need(vasprintf(&word, format, arguments) >= 0);
    va_end(arguments);
    need(argz_add(&command->words, &command->size, word) == 0);
    free(word);
}

void add_words(struct command *command, const char *text) {
    need(!text || argz_add_sep(&command->words, &command->size, text, ' ') == 0);
}

static char *next_word(const struct command *command, const char *word) {
    return argz_next(command->words, command->size, word);
}

void show_command(const struct command *command) {
    for (const char *word = next_word(command, nullptr); word; word = next_word(command, word)) {
        const char *quote = strpbrk(word, " \t\"$&()*;<>?[\\`|") ? "'" : "";
        fprintf(stderr, "%s%s%s%c", quote, word, quote, next_word(command, word) ? ' ' : '\n');
    }
}

pid_t fork_child(void) {
    const pid_t parent = getpid();
    fflush(nullptr);
    const pid_t child = fork();
    if (child < 0) {
        err(EXIT_FAILURE, "cannot start a process");
    }
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent)) {
        _exit(EXIT_FAILURE);
    }
    return child;
}

void end_child(pid_t child) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
}

/* SIGTERM comes first at the deadline, because only a live launcher can end its ranks. */
[[noreturn]] static void become(const struct command *command, const struct command *environment,
                                int deadline) {
    for (char *word = nullptr; environment && (word = next_word(environment, word));) {
        putenv(word);
    }
    struct command timed = {};
    add_words(&timed, "timeout --foreground --kill-after=5");
    add_word(&timed, "%d", deadline);
    need(argz_append(&timed.words, &timed.size, command->words, command->size) == 0);
    char **argv = calloc(argz_count(timed.words, timed.size) + 1, sizeof *argv);
    need(argv != nullptr);
    argz_extract(timed.words, timed.size, argv);
    execvp(argv[0], argv);
    warn("cannot run %s", argv[0]);
    _exit(NOT_STARTED);
}

static char *read_all(int file) {
    struct stat about;
    char *text = fstat(file, &about) != 0 ? nullptr : calloc((size_t)about.st_size + 1, 1);
    if (!text || pread(file, text, (size_t)about.st_size, 0) < 0) {
        err(EXIT_FAILURE, "cannot read a program's output");
    }
    return text;
}

struct running start_command(const struct command *command, const struct command *environment,
                             int deadline) {
    const int files[] = {open("/dev/null", O_RDONLY | O_CLOEXEC),
                         memfd_create("output", MFD_CLOEXEC), memfd_create("errors", MFD_CLOEXEC)};
    /* Without O_APPEND, two writers to one memfd can overwrite each other. */
    if (files[0] < 0 || fcntl(files[1], F_SETFL, O_APPEND) != 0 ||
        fcntl(files[2], F_SETFL, O_APPEND) != 0) {
        err(EXIT_FAILURE, "cannot capture a program's output");
    }
    const double start = now();
    const pid_t child = fork_child();
    if (child == 0) {
        for (int i = 0; i <= STDERR_FILENO; i++) {
            dup2(files[i], i);
        }
        become(command, environment, deadline);
    }
    close(files[0]);
    const int ending = pidfd_open(child, 0);
    if (ending < 0) {
        err(EXIT_FAILURE, "cannot watch a program");
    }
    return (struct running){child, files[1], files[2], ending, start, deadline};
}

bool ends_within(const struct running *running, int milliseconds) {
    struct pollfd ending = {.fd = running->ending, .events = POLLIN};
    return poll(&ending, 1, milliseconds) > 0;
}

char *output_so_far(const struct running *running) {
    return read_all(running->output);
}

struct outcome finish_command(const struct running *running) {
    int status = -1;
    waitpid(running->child, &status, 0);
    struct outcome outcome = {.seconds = now() - running->start};
    outcome.output = read_all(running->output);
    outcome.errors = read_all(running->errors);
    close(running->output);
    close(running->errors);
    close(running->ending);
    if (status != 0) {
        outcome.failure = outcome.seconds >= running->deadline ? "ran past its deadline" : "failed";
    }
    return outcome;
}

struct outcome run_command(const struct command *command, const struct command *environment,
                           int deadline) {
    const struct running running = start_command(command, environment, deadline);
    return finish_command(&running);
}

void free_command(struct command *command) {
    free(command->words);
    *command = (struct command){};
}

void free_outcome(struct outcome *outcome) {
    free(outcome->output);
    free(outcome->errors);
}

const char *find_line(const char *output, const char *name) {
    const size_t length = strlen(name);
    const char *found = nullptr;
    for (const char *at = output; (at = strstr(at, name)); at += length) {
        if ((at == output || at[-1] == '\n') && strncmp(at + length, ": ", 2) == 0) {
            found = at + length + 2;
        }
    }
    return found;
}
