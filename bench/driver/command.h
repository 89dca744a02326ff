/* Running a program: no shell, and always a deadline. */
#ifndef BENCH_COMMAND_H
#define BENCH_COMMAND_H

#include <stddef.h>
#include <sys/types.h>

/* Starts zeroed. The words lie one after another, each with its terminator. */
struct command {
    char *words;
    size_t size;
};

struct outcome {
    const char *failure; /* nullptr if the program exited with 0 in time */
    char *output, *errors;
    double seconds;
};

struct running {
    pid_t child; /* passes SIGTERM on to the program */
    int output, errors, ending;
    double start;
    int deadline;
};

__attribute__((format(printf, 2, 3))) void add_word(struct command *command, const char *format,
                                                    ...);

/* Adds the words of `text`, which may be nullptr, split at its spaces. */
void add_words(struct command *command, const char *text);

/* On standard error, ready for a shell. */
void show_command(const struct command *command);

/* `environment` holds NAME=VALUE words to add, or is nullptr. */
struct outcome run_command(const struct command *command, const struct command *environment,
                           int deadline);

/* run_command in steps. Its seconds end when finish_command sees the exit. */
struct running start_command(const struct command *command, const struct command *environment,
                             int deadline);
bool ends_within(const struct running *running, int milliseconds);
char *output_so_far(const struct running *running); /* from malloc */
struct outcome finish_command(const struct running *running);

void free_command(struct command *command);
void free_outcome(struct outcome *outcome);

/* The rest of the output's last line that starts "NAME: ", or nullptr. */
const char *find_line(const char *output, const char *name);

/* fork, for a child that ends with this process. */
pid_t fork_child(void);
void end_child(pid_t child);

#endif
